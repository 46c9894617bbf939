import { once } from "../../../core/once.ts";
import { JOURNALS, STATE } from "../../../instance/stock.ts";
import type { Reader } from "../../../records/reader.ts";
import type { Records } from "../../../records/records.ts";
import { testedFields } from "../../../servicenow/query/match.ts";
import { allOf, anyOf, type Clause, sorted, type Term, where } from "../../../servicenow/query/query.ts";
import { type Row, unexpected } from "../../../servicenow/row.ts";
import type { Answers } from "../answers.ts";

export const SAMPLE_SIZE = 20;

/** Stock columns that instances often lack or guard. */
export const OFTEN_WITHHELD = ["business_impact", "cause", "problem_id", "rfc", "caused_by"];

const INCIDENT_FIELDS = [
  ...["number", "short_description", "state", "priority", "assignment_group", "assigned_to", "caller_id"],
  ...["opened_at", "resolved_at", "sys_created_on", "sys_updated_on", "calendar_stc"],
  ...["caller_id.active", "assigned_to.active"],
  ...OFTEN_WITHHELD,
];
const SLA_FIELDS = ["task", "stage", "active", "planned_end_time", "sla.target"];
const SLAS_PER_INCIDENT = 5;

/** What the probes work with. Each sample is read once, and only if a probe asks for it. */
export class ProbeContext {
  constructor(
    readonly reader: Reader,
    readonly answers: Pick<Answers, "sawHeader">,
  ) {}

  readonly recent = once(() => this.#latest(INCIDENT_FIELDS));
  readonly resolved = once(async () => {
    await this.reader.metadata.schema();
    return this.#inStates(this.reader.metadata.resolvedStates);
  });
  readonly closed = once(() => this.#inStates([STATE.closed]));
  readonly withJournals = once(() => this.#latest(JOURNALS));

  /** Recent, resolved and closed incidents together. */
  readonly incidents = once(async () => {
    const byState = this.reader.policy.hides("state") ? [] : [this.closed(), this.resolved()];
    const rows = (await Promise.all([...byState, this.recent()])).flat();
    return [...new Map(rows.map((row) => [row.id, row])).values()];
  });

  /** The SLA records of `incidents`. */
  readonly slas = once(async () => {
    const ids = (await this.incidents()).map(({ id }) => id);
    if (ids.length === 0) return [];
    const query = allOf(anyOf("task", ids));
    const limit = SLAS_PER_INCIDENT * ids.length;
    return (await this.reader.slas.find({ query, fields: SLA_FIELDS, limit })).rows;
  });

  /**
   * Whether the instance says that one known record meets the terms. Naming the record keeps the query
   * cheap on a table of any size. The row is not verified against the terms, as that is the question.
   */
  async meets(records: Records, { id }: Row, ...terms: (Term | Clause)[]): Promise<boolean> {
    this.reader.policy.assertVisible(...testedFields(allOf(...terms)));
    const query = allOf(where("sys_id", "=", id), ...terms);
    const { rows } = await records.find({ query, expected: allOf(), fields: [], limit: 1 });
    if (rows.some((row) => row.id !== id))
      throw unexpected("a record other than the one asked for came back");
    return rows.length > 0;
  }

  async #latest(fields: readonly string[], ...terms: Clause[]): Promise<Row[]> {
    const { incidents, policy } = this.reader;
    const query = sorted(allOf(...terms), ...policy.visible(["-sys_updated_on"]));
    return (await incidents.find({ query, fields, limit: SAMPLE_SIZE })).rows;
  }

  async #inStates(states: string[]): Promise<Row[]> {
    const rows = await this.#latest(INCIDENT_FIELDS, anyOf("state", states));
    return rows.filter(({ values }) => states.includes(values.state ?? ""));
  }
}
