// Tasks of several classes, read as if they were one table.

import { Failure, orFailure } from "../core/failure.ts";
import { lacksField } from "../instance/schema.ts";
import { unredacted } from "../policy/redaction.ts";
import type { ListRequest, Page } from "../servicenow/page.ts";
import type { Clause, Query, Term } from "../servicenow/query/query.ts";
import { allOf, anyOf, narrowed, printClause } from "../servicenow/query/query.ts";
import type { Row } from "../servicenow/row.ts";
import { LOCAL_FILTER_LIMIT } from "./local-filter/local-filter.ts";
import { inChunks, inInstanceOrder, withIds } from "./local-filter/read.ts";
import type { Reader, RecordSet } from "./reader.ts";
import type { FindRequest, Found, Records } from "./records.ts";
import type { ScanPage } from "./scan.ts";
import { allRows } from "./scan.ts";
import type { TableSpec } from "./spec.ts";
import { isTaskColumn, otherTask } from "./spec.ts";
import { describeTableRefusal, isAbsentTable, isTableRefusal } from "./table-refusals.ts";

export const CLASS = "sys_class_name";

/** One class of a set, with the conditions that hold for it alone, such as what `open` means there. */
export interface TaskClass {
  table: string;
  clauses: Clause[];
}

const isShared = (term: Term) => term.kind === "condition" && isTaskColumn(term.field);

/** The classes' conditions as a query on `task`. Each clause holds, or else the row is of a class that lacks it. */
function onTaskTable(classes: TaskClass[]): Clause[] {
  const all = classes.map(({ table }) => table);
  const distinct = new Map(classes.flatMap(({ clauses }) => clauses).map((one) => [printClause(one), one]));
  const guarded = [...distinct].map(([printed, clause]) => {
    const others = classes
      .filter(({ clauses }) => !clauses.some((own) => printClause(own) === printed))
      .map(({ table }) => table);
    return others.length > 0 ? [...anyOf(CLASS, others), ...clause] : clause;
  });
  return [anyOf(CLASS, all), ...guarded];
}

/**
 * One request to `task` serves where it can. Where that table is closed, or a condition needs a column that it
 * lacks, each class's own table is read, and the rows are put in order here.
 */
export class TaskSet implements RecordSet {
  readonly spec: TableSpec;
  /** Whether the rows come from several tables, so that no one query or link gives them. */
  isMerged: boolean;
  /** Whether a merged read left out a closed table, or rows that access rules hide. */
  isIncomplete = false;
  readonly #tables = new Map<string, string>();

  /** `namesClass` is whether a query may test the class. */
  constructor(
    private readonly reader: Reader,
    private readonly classes: TaskClass[],
    private readonly namesClass: boolean,
  ) {
    const [only, other] = classes;
    this.spec = { table: only && !other ? only.table : "task", noun: "task" };
    this.isMerged =
      Boolean(other) && !(namesClass && classes.every(({ clauses }) => clauses.flat().every(isShared)));
  }

  /** The class of a row that this set gave. */
  classOf(row: Row): string {
    return unredacted(row).values[CLASS] || (this.#tables.get(row.id) ?? this.spec.table);
  }

  async find(request: FindRequest): Promise<Found> {
    const found = this.isMerged
      ? undefined
      : await this.#unlessClosed(this.#whole.find({ ...request, query: this.#narrowed(request.query) }));
    return found && !(await this.#hidesAll(found)) ? found : this.#findMerged(request);
  }

  async *scan(query: Query, fields: readonly string[], pageSize?: number): AsyncGenerator<ScanPage> {
    const pages = this.#whole.scan(this.#narrowed(query), fields, pageSize);
    const first = this.isMerged ? undefined : await this.#unlessClosed(pages.next());
    if (!first || (await this.#hidesAll(first.value)))
      return yield* this.#scanMerged(query, fields, pageSize);
    yield first.value;
    yield* pages;
  }

  get #whole(): Records {
    return this.reader.recordsOf(this.spec);
  }

  #narrowed(query: Query, classes = this.classes): Query {
    return narrowed(query, ...(this.namesClass ? onTaskTable(classes) : (classes[0]?.clauses ?? [])));
  }

  /** An instance may close `task` itself, and leave the tables that extend it open. */
  async #unlessClosed<T>(read: Promise<T>): Promise<T | undefined> {
    const answer = await orFailure(read);
    if (!(answer instanceof Failure)) return answer;
    if (!isTableRefusal(answer)) throw answer;
    if (this.classes.length === 1) throw await this.#refusalOf(this.spec.table, answer);
    this.isMerged = true;
    return undefined;
  }

  /** A closed `task` can also answer with a count and no rows. */
  async #hidesAll({ rows, total }: Pick<Page, "rows" | "total">): Promise<boolean> {
    if (rows.length > 0 || !total || this.classes.length === 1) return false;
    const ofClasses = allOf(
      anyOf(
        CLASS,
        this.classes.map(({ table }) => table),
      ),
    );
    this.isMerged ||= isTableRefusal(await orFailure(this.reader.lookups.probeTable("task", ofClasses)));
    return this.isMerged;
  }

  /** Why the whole table cannot be read. It throws `failure` if the table is open, and only the query was refused. */
  async #refusalOf(table: string, failure: Failure): Promise<Failure> {
    const probed = isTableRefusal(failure) && (await orFailure(this.reader.lookups.probeTable(table)));
    if (!(probed instanceof Failure) || !isTableRefusal(probed)) throw failure;
    return describeTableRefusal(table, probed) as Failure;
  }

  async *#scanMerged(query: Query, fields: readonly string[], pageSize?: number): AsyncGenerator<ScanPage> {
    const { recordsOf, warnings } = this.reader;
    const begin = async (one: TaskClass) => {
      const { table } = one;
      const pages = recordsOf(otherTask(table)).scan(this.#narrowed(query, [one]), fields, pageSize);
      const first = await orFailure(pages.next());
      return first instanceof Failure
        ? this.#refusalOf(table, first)
        : { table, pages, first: first.value as ScanPage };
    };
    const begun = await Promise.all(this.classes.map(begin));
    const scans = begun.flatMap((scan) => (scan instanceof Failure ? [] : scan));
    // A table that the instance lacks holds nobody's tasks.
    const closed = begun.flatMap((scan) => (scan instanceof Failure && !isAbsentTable(scan) ? scan : []));
    if (scans.length === 0 && closed[0]) throw closed[0];
    for (const { message } of closed)
      warnings.add("unreadable", `Some tasks are left out, also of the total. ${message}`);
    this.isIncomplete ||= closed.length > 0;

    const seen = new Set<string>();
    for (const { table, pages, first } of scans) {
      let read = 0;
      for (let page: ScanPage | undefined = first; page; page = (await pages.next()).value) {
        const rows = page.rows.filter(({ id }) => !seen.has(id) && seen.add(id));
        for (const { id } of rows) this.#tables.set(id, table);
        read += page.rows.length;
        yield { rows, total: null, isLast: false };
      }
      if (read < (first.total ?? 0)) {
        this.isIncomplete = true;
        warnings.noteHiddenRows("Access rules hide some tasks that match; the total leaves them out.");
      }
    }
    yield { rows: [], total: null, isLast: true };
  }

  /** All matches are sorted by their keys alone, and then the page is fetched. */
  async #findMerged({ query, fields, limit, offset = 0 }: ListRequest): Promise<Found> {
    const { metadata, recordsOf } = this.reader;
    const keys = query.sorts.map(({ field }) => field);
    const { rows: matches } = await allRows(this.#scanMerged(query, keys), {
      most: LOCAL_FILTER_LIMIT,
      purpose: "These kinds must be read a table at a time, and so a list of them orders",
      noun: "tasks",
    });
    const wanted = (await inInstanceOrder(metadata, this.spec.table, matches, query.sorts)).slice(
      offset,
      offset + limit,
    );
    const reads = this.classes.flatMap(({ table }) =>
      inChunks(wanted.flatMap(({ id }) => (this.#tables.get(id) === table ? id : []))).map((ids) =>
        recordsOf(otherTask(table)).find({ query: withIds(ids), fields, limit: ids.length }),
      ),
    );
    const fetched = new Map(
      (await Promise.all(reads)).flatMap(({ rows }) => rows).map((row) => [row.id, row]),
    );
    return {
      rows: wanted.flatMap(({ id }) => fetched.get(id) ?? []),
      total: matches.length,
      nextOffset: offset + limit < matches.length ? offset + limit : null,
      sent: query,
      hidden: 0,
      isFilteredLocally: true,
    };
  }
}

export async function openTaskSet(reader: Reader, classes: TaskClass[]): Promise<TaskSet> {
  const namesClass = !reader.policy.hides(CLASS) && !lacksField(await reader.metadata.schema(), CLASS);
  return new TaskSet(reader, classes, namesClass);
}
