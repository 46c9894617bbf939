import type { Settings } from "../config/schema.ts";
import { Failure, failedWith } from "../core/failure.ts";
import { listed } from "../core/words.ts";
import type { Instance } from "../instance/instance.ts";
import { DIRECTORIES, LOOKUP_COLUMNS, type Named } from "../instance/references.ts";
import {
  fieldsAbbreviatedBy,
  isStockField,
  lacksField,
  likelyField,
  type Schema,
} from "../instance/schema.ts";
import { MIRRORS } from "../instance/stock.ts";

export const refusedByPolicy = (why: string) =>
  new Failure("policy", `${why} This is the server's policy; only whoever runs it can change that.`);

export const scopeIgnored = () =>
  refusedByPolicy("The instance ignored the restriction to SERVICENOW_GROUPS, so nothing is returned.");

export const hiddenFields = ({ HIDDEN_FIELDS = [] }: Settings): ReadonlySet<string> =>
  new Set(
    HIDDEN_FIELDS.flatMap((field) => [
      field,
      ...(Object.hasOwn(MIRRORS, field) ? (MIRRORS[field] ?? []) : []),
    ]),
  );

/** The limits set by whoever runs the server. No argument can loosen them. */
export class Policy {
  readonly hidden: ReadonlySet<string>;

  constructor(
    private readonly settings: Settings,
    private readonly instance: Instance,
  ) {
    this.hidden = hiddenFields(settings);
  }

  get hasScope() {
    return this.settings.GROUPS !== undefined;
  }

  /** The classes of task that may be read beside incidents. */
  get taskTables(): readonly string[] {
    return this.settings.TASK_TABLES;
  }

  get restrictsReads() {
    return this.hasScope || this.hidden.size > 0;
  }

  /** Hidden names that fit no known column. One may yet be real: unreadable, or reached by a dot-walk. */
  unmatched(schema: Schema): string[] {
    return (this.settings.HIDDEN_FIELDS ?? []).filter(
      (name) => lacksField(schema, name) && !isStockField(name) && !LOOKUP_COLUMNS.has(name),
    );
  }

  /** A misspelt or shortened name would leave the real field showing. */
  assertUnderstood(schema: Schema) {
    for (const name of this.unmatched(schema)) {
      const likely = likelyField(schema, name);
      const meant = likely ? [likely] : fieldsAbbreviatedBy(schema, name);
      if (meant.length > 0 && !meant.some((field) => this.hidden.has(field))) {
        throw new Failure(
          "config",
          `SERVICENOW_HIDDEN_FIELDS names \`${name}\`, which is no field. Correct it to ${meant.map((field) => `\`${field}\``).join(" or ")}, or list both.`,
        );
      }
    }
  }

  hides(path: string): boolean {
    return this.hidden.size > 0 && path.split(".").some((field) => this.hidden.has(field));
  }

  assertVisible(...paths: string[]) {
    const path = paths.find((candidate) => this.hides(candidate));
    if (path)
      throw refusedByPolicy(
        `\`${path}\` is hidden (SERVICENOW_HIDDEN_FIELDS): it cannot be read, filtered, sorted or written.`,
      );
  }

  /** The names that are not hidden. A sort's leading `-` is allowed for. */
  visible<Name extends string>(names: readonly Name[]): Name[] {
    return names.filter((name) => !this.hides(name.replace(/^-/, "")));
  }

  /** The groups whose incidents may be touched; undefined means all. */
  async scope(): Promise<Named[] | undefined> {
    if (!this.settings.GROUPS) return undefined;
    try {
      return await Promise.all(
        this.settings.GROUPS.map((name) => this.instance.resolve(DIRECTORIES.group, name)),
      );
    } catch (error) {
      if (!failedWith(error, "not_found", "ambiguous", "forbidden", "invalid_input")) throw error;
      throw new Failure(
        "config",
        `SERVICENOW_GROUPS cannot be understood, so no incident is read or written. ${error.message}`,
      );
    }
  }

  /** Whether a group's incidents are in scope. An unreadable or empty group is not. */
  async covers(groupId: string | undefined): Promise<boolean> {
    return (await this.scope())?.some(({ id }) => id === groupId) ?? true;
  }

  async outOfScope(what: string): Promise<Failure> {
    const names = (await this.scope())?.map(({ name }) => name) ?? [];
    return refusedByPolicy(
      `${what} outside the groups that this server works for (SERVICENOW_GROUPS: ${listed(names)}).`,
    );
  }

  /** These checks need no request, so that a forbidden write fails before anything is looked up. */
  assertWritable(fields: string[], isNewIncident = false) {
    const { MODE } = this.settings;
    const isWorkNote = !isNewIncident && fields.every((field) => field === "work_notes");
    if (MODE !== "full" && !(MODE === "notes-only" && isWorkNote))
      throw refusedByPolicy(
        `SERVICENOW_MODE is ${MODE}, which allows ${MODE === "notes-only" ? "only work notes" : "no writes"}.`,
      );
    this.assertVisible(...fields);
  }

  assertMayCreate(table: string) {
    if (table !== "incident" && !this.settings.FOLLOW_UPS)
      throw refusedByPolicy(`Nothing is written to ${table} unless SERVICENOW_FOLLOW_UPS is true.`);
    this.assertWritable([], true);
  }

  needsApproval({ isInternal }: { isInternal: boolean }): boolean {
    const { CONFIRM } = this.settings;
    return CONFIRM === "all" || (CONFIRM === "customer-visible" && !isInternal);
  }
}
