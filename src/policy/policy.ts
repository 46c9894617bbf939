import type { Settings } from "../config/schema.ts";
import type { Reason } from "../core/codes.ts";
import { Failure, failedWith } from "../core/failure.ts";
import { listed } from "../core/words.ts";
import type { Instance } from "../instance/instance.ts";
import { DIRECTORIES, type Directory, LOOKUP_COLUMNS, type Named } from "../instance/references.ts";
import { ownTickets } from "../instance/role.ts";
import {
  fieldsAbbreviatedBy,
  isStockField,
  lacksField,
  likelyField,
  type Schema,
} from "../instance/schema.ts";
import { isSupportingTable, MIRRORS } from "../instance/stock.ts";
import { anyOf, type Condition } from "../servicenow/query/query.ts";
import type { Risks } from "./leaks.ts";
import {
  notYours,
  REQUESTER_FIELDS,
  REQUESTER_TASKS,
  requesterMayRead,
  requesterMayWrite,
} from "./requester.ts";

export const refusedByPolicy = (why: string, reasons?: Reason[]) =>
  new Failure("policy", `${why} This is the server's policy; only whoever runs it can change that.`, {
    reasons,
  });

/** A condition that a record must meet to be read. A scope is a list of these, all of which must hold. */
export interface RowRule {
  /** Any one of these suffices. */
  clause: Condition[];
  /** The refusal of a record that does not meet it. `what` ends in a verb, as in "INC0010001 is". */
  outside(what: string): Failure;
  /** Set where a read must fail if the instance ignores the clause. Otherwise the rows that break it are dropped. */
  ignored?: Failure;
}

const outsideGroups = (groups: Named[], what: string) =>
  refusedByPolicy(
    `${what} outside the groups that this server works for (SERVICENOW_GROUPS: ${listed(groups.map(({ name }) => name))}).`,
    [{ code: "outside_groups", text: groups.map(({ name }) => name).join(", ") }],
  );

/**
 * The limits set by whoever runs the server. No argument can loosen them. What may be read comes down to two
 * answers, `scopeOf` for rows and `hides` for fields, which records/ applies to every read.
 */
export class Policy {
  readonly #hidden: ReadonlySet<string>;

  constructor(
    private readonly settings: Settings,
    private readonly instance: Instance,
  ) {
    const mirrorsOf = (field: string) => (Object.hasOwn(MIRRORS, field) && MIRRORS[field]) || [];
    this.#hidden = new Set(settings.HIDDEN_FIELDS?.flatMap((field) => [field, ...mirrorsOf(field)]));
  }

  get isRequester() {
    return this.settings.MODE === "requester";
  }

  /** Whether SERVICENOW_GROUPS is set. */
  get hasScope() {
    return this.settings.GROUPS !== undefined;
  }

  /** The classes of task that may be read beside incidents. */
  get taskTables(): readonly string[] {
    return this.settings.TASK_TABLES.filter((table) => !this.isRequester || REQUESTER_TASKS.includes(table));
  }

  get hidesAnyField() {
    return this.#hidden.size > 0 || this.isRequester;
  }

  get restrictsReads() {
    return this.hasScope || this.hidesAnyField;
  }

  /** The settings as describe_instance reports them. */
  async describe() {
    const { MODE, FOLLOW_UPS, CONFIRM, TASK_WRITES } = this.settings;
    return {
      mode: MODE,
      groups: (await this.groups())?.map(({ name }) => name),
      hidden_fields: this.#hidden.size > 0 ? [...this.#hidden] : undefined,
      task_tables: this.taskTables.length > 0 ? [...this.taskTables] : ["none"],
      follow_ups: FOLLOW_UPS,
      task_writes: TASK_WRITES,
      confirm: CONFIRM,
    };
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
      if (meant.length > 0 && !meant.some((field) => this.#hidden.has(field))) {
        throw new Failure(
          "config",
          `SERVICENOW_HIDDEN_FIELDS names \`${name}\`, which is no field. Correct it to ${meant.map((field) => `\`${field}\``).join(" or ")}, or list both.`,
        );
      }
    }
  }

  hides(path: string): boolean {
    if (this.isRequester && !REQUESTER_FIELDS.has(path)) return true;
    return this.hidesAnyField && path.split(".").some((field) => this.#hidden.has(field));
  }

  assertVisible(...paths: string[]) {
    const path = paths.find((candidate) => this.hides(candidate));
    if (path)
      throw refusedByPolicy(
        `\`${path}\` is hidden (${this.isRequester ? "from requesters" : "SERVICENOW_HIDDEN_FIELDS"}): it cannot be read, filtered, sorted or written.`,
      );
  }

  /** The names that are not hidden. A sort's leading `-` is allowed for. */
  visible<Name extends string>(names: readonly Name[]): Name[] {
    return names.filter((name) => !this.hides(name.replace(/^-/, "")));
  }

  /** A directory without its hidden columns, which a search would give away a letter at a time. */
  visibleColumns({ keys: [name, ...others], details, ...rest }: Directory): Directory {
    return { ...rest, keys: [name, ...this.visible(others)], details: this.visible(details) };
  }

  /** For the candidates that an error lists. They are not filtered by scope, so a task may show only its number. */
  candidateColumns(directory: Directory): Directory {
    return { ...this.visibleColumns(directory), ...(!this.coversTable(directory.table) && { details: [] }) };
  }

  /** Whether any record of a table may be read. `task` holds every class, and its rows are judged one by one. */
  mayRead(table: string): boolean {
    if (this.isRequester) return requesterMayRead(table) || ["incident", ...this.taskTables].includes(table);
    return isSupportingTable(table) || ["task", "incident", ...this.taskTables].includes(table);
  }

  /** Whether every record of a table may be read. */
  coversTable(table: string): boolean {
    if (this.isRequester) return requesterMayRead(table);
    return isSupportingTable(table) || (!this.hasScope && table !== "task" && this.mayRead(table));
  }

  /** What a record of this table must meet to be read, however it is reached. */
  async scopeOf(table: string): Promise<RowRule[]> {
    if (isSupportingTable(table)) return [];
    const groups = await this.groups();
    // A table also holds the rows of each class that extends it, and such a class must be listed by itself.
    const ofClass: RowRule = {
      clause: anyOf("sys_class_name", ["incident", ...this.taskTables]),
      outside: (what) => this.outOfClasses(what),
    };
    const inGroups: RowRule | undefined = groups && {
      clause: anyOf(
        "assignment_group",
        groups.map(({ id }) => id),
      ),
      outside: (what) => outsideGroups(groups, what),
      ignored: refusedByPolicy(
        "The instance ignored the restriction to SERVICENOW_GROUPS, so nothing is returned.",
      ),
    };
    // Without this term, the instance would count everybody's incidents, and leave most pages empty.
    const seesOnlyOwn = table === "incident" && this.instance.role.isMissing;
    const own = (this.isRequester || seesOnlyOwn) && {
      clause: ownTickets(table, (await this.instance.me()).id),
      outside: notYours,
    };
    return [own, table !== "incident" && ofClass, inGroups].filter(
      (rule) => rule !== false && rule !== undefined,
    );
  }

  /** Why a record could not be found can tell that it exists, or what it is. */
  concealed(miss: unknown): unknown {
    return this.isRequester && failedWith(miss, "not_found", "ambiguous") ? notYours() : miss;
  }

  outOfClasses(what: string): Failure {
    return refusedByPolicy(
      `${what} not among the kinds of task that this server reads (SERVICENOW_TASK_TABLES: ${listed(this.taskTables) || "none"}).`,
    );
  }

  /** The groups whose tasks may be touched; undefined means all. */
  async groups(): Promise<Named[] | undefined> {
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
    return (await this.groups())?.some(({ id }) => id === groupId) ?? true;
  }

  async outOfScope(what: string): Promise<Failure> {
    return outsideGroups((await this.groups()) ?? [], what);
  }

  /** These checks need no request, so that a forbidden write fails before anything is looked up. */
  assertWritable(fields: string[], isNewIncident = false) {
    const { MODE, READ_ONLY } = this.settings;
    if (MODE === "requester") {
      if (READ_ONLY || !requesterMayWrite(fields, isNewIncident))
        throw refusedByPolicy(
          READ_ONLY ? "This connection is read-only." : "A requester cannot make that change.",
        );
      return this.assertVisible(...fields);
    }
    const isWorkNote = !isNewIncident && fields.every((field) => field === "work_notes");
    if (MODE !== "full" && !(MODE === "notes-only" && isWorkNote))
      throw refusedByPolicy(
        `SERVICENOW_MODE is ${MODE}, which allows ${MODE === "notes-only" ? "only work notes" : "no writes"}.`,
      );
    this.assertVisible(...fields);
  }

  assertMayCreate(table: string) {
    if (table !== "incident" && (!this.settings.FOLLOW_UPS || this.isRequester))
      throw refusedByPolicy(`Nothing is written to ${table} unless SERVICENOW_FOLLOW_UPS is true.`);
    this.assertWritable([], true);
  }

  assertTakesAlerts() {
    if (!this.settings.ALERTS) throw refusedByPolicy("Alerts are taken only if SERVICENOW_ALERTS is true.");
    this.assertWritable(["correlation_id", "correlation_display", "work_notes"], true);
  }

  /** A requester may answer on their own order. */
  get #writableTasks(): string[] {
    return this.isRequester ? [...this.taskTables] : (this.settings.TASK_WRITES ?? []);
  }

  mayUpdate(table: string): boolean {
    return table === "incident" || this.#writableTasks.includes(table);
  }

  /** Without a table, whether any task may be changed. */
  assertMayUpdate(table?: string) {
    if (table ? this.mayUpdate(table) : this.#writableTasks.length > 0) return;
    throw refusedByPolicy(
      `${table ? `A record of ${table}` : "A task"} is changed only if SERVICENOW_TASK_WRITES names its table. It names ${listed(this.#writableTasks) || "none"}.`,
    );
  }

  /** A requester is shown nothing internal. */
  get guardsAgainstLeaks() {
    return this.settings.CONFIRM !== "none" && !this.isRequester;
  }

  /** A paraphrase or a wrong reader is only a possibility, so it is asked about where that can be done, and never refused. */
  needsApproval(
    { isInternal }: { isInternal: boolean },
    { leaks, mayParaphrase, newNoteReaders }: Risks,
    canAsk: boolean,
  ): boolean {
    const { CONFIRM } = this.settings;
    if (CONFIRM === "auto")
      return leaks.length > 0 || (canAsk && mayParaphrase.length + newNoteReaders.length > 0);
    return CONFIRM === "all" || (CONFIRM === "customer-visible" && !isInternal);
  }
}
