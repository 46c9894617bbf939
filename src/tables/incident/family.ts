import { Failure, orFailure } from "../../core/failure.ts";
import { redact, unredacted } from "../../policy/redaction.ts";
import { BRIEF_FIELDS } from "../../records/brief.ts";
import type { Context } from "../../records/context.ts";
import type { Identifier } from "../../records/input/identifier.ts";
import type { Api } from "../../servicenow/api.ts";
import { allOf, anyOf, type Clause, sorted, where } from "../../servicenow/query/query.ts";
import type { Row } from "../../servicenow/row.ts";

const FIELDS = [
  ...BRIEF_FIELDS,
  "active",
  "assignment_group",
  "parent_incident",
  "child_incidents",
  "caller_id",
  "work_notes_list",
];
const LIMIT = 500;
const MAX_ANCESTORS = 50;
const IDS_PER_REQUEST = 100;

export interface Children {
  rows: Row[];
  /** How many more are hidden or past the limit. */
  unseen: number;
}

const parentOf = (child: Row) => unredacted(child).values.parent_incident;
const countsNoChildren = (row: Row) => unredacted(row).values.child_incidents === "0";

/** Parents and children. It looks past SERVICENOW_GROUPS, in order to refuse a write that would reach there. */
export class Family {
  readonly #api: Api;
  readonly #context: Context;

  constructor(api: Api, context: Context) {
    this.#api = api;
    this.#context = context;
  }

  /** Needs only the identifier, so it can go out beside the read of the parent. */
  fetchChildren({ field, value }: Identifier): Promise<Children | Failure> {
    const path = field === "number" ? "parent_incident.number" : "parent_incident";
    return orFailure(this.#activeChildren([where(path, "=", value)]));
  }

  /** The children of each parent, in one request where none is hidden or past the limit. */
  async fetchChildrenOfEach(parents: Identifier[]): Promise<(Children | Failure)[]> {
    const oneByOne = () => Promise.all(parents.map((parent) => this.fetchChildren(parent)));
    if (parents.length < 2 || parents.some(({ field }) => field !== "sys_id")) return oneByOne();
    const ids = parents.map(({ value }) => value);
    const all = await orFailure(this.#activeChildren(anyOf("parent_incident", ids)));
    if (
      all instanceof Failure ||
      all.unseen > 0 ||
      all.rows.some((row) => !ids.includes(parentOf(row) ?? ""))
    )
      return oneByOne();
    return ids.map((id) => ({ rows: all.rows.filter((row) => parentOf(row) === id), unseen: 0 }));
  }

  /**
   * The active children, their children and so on; undefined where they cannot be read. The instance passes
   * a parent's notes and state down to all of them, so this refuses if any is, or may be, out of scope.
   */
  async descendants(parent: Row, children: Children | Failure): Promise<Children | undefined> {
    const { policy } = this.#context;
    const isUsable =
      !(children instanceof Failure) && children.rows.every((row) => parentOf(row) === parent.id);
    const known = isUsable ? children : countsNoChildren(parent) ? { rows: [], unseen: 0 } : undefined;
    const all = known && (await this.#withLowerLevels(parent, known));
    const groups = all?.rows.map((row) => unredacted(row).values.assignment_group) ?? [];
    const isInScope =
      all?.unseen === 0 && !(await Promise.all(groups.map((id) => policy.covers(id)))).includes(false);
    if (policy.hasScope && !isInScope) {
      const what = policy.hides("parent_incident")
        ? "another incident"
        : `a child of ${parent.values.number}`;
      throw await policy.outOfScope(`This would also reach ${what} that is, or may be,`);
    }
    return all;
  }

  /** An incident and its ancestors: none of them can become its child. `known` spares reading the first. */
  async lineage(sysId: string, known?: Row): Promise<Set<string>> {
    const lineage = new Set<string>();
    let id: string | undefined = sysId.toLowerCase();
    while (id && !lineage.has(id) && lineage.size < MAX_ANCESTORS) {
      lineage.add(id);
      const ancestor: Row | Failure =
        id === known?.id ? known : await orFailure(this.#api.get("incident", id, ["parent_incident"]));
      if (ancestor instanceof Failure && ancestor.code !== "not_found") throw ancestor;
      if (ancestor instanceof Failure)
        this.#context.warnings.add(
          "unchecked",
          "The parent or one of its ancestors cannot be read, so cycles were checked only up to it.",
        );
      id = ancestor instanceof Failure ? undefined : parentOf(ancestor);
    }
    return lineage;
  }

  async #withLowerLevels(parent: Row, children: Children): Promise<Children | undefined> {
    const found = new Map<string, Row>();
    const waiting: string[] = [];
    let unseen = 0;
    for (let level: Children | Failure = children; !(level instanceof Failure); ) {
      unseen += level.unseen;
      for (const row of level.rows.filter(({ id }) => id !== parent.id && !found.has(id))) {
        found.set(row.id, row);
        // The counter is kept by a business rule, which is too weak for the policy to rest on.
        if (this.#context.policy.hasScope || !countsNoChildren(row)) waiting.push(row.id);
      }
      if (waiting.length === 0) return { rows: [...found.values()], unseen };
      level = await orFailure(
        this.#activeChildren(anyOf("parent_incident", waiting.splice(0, IDS_PER_REQUEST))),
      );
    }
    return undefined;
  }

  async #activeChildren(ofParent: Clause): Promise<Children> {
    const query = sorted(allOf(ofParent, where("active", "=", "true")), "number");
    const { rows, total } = await this.#api.list("incident", { query, fields: FIELDS, limit: LIMIT });
    const unseen = Math.max(0, (total ?? 0) - rows.length);
    return { rows: rows.map((row) => redact(row, this.#context.policy)), unseen };
  }
}
