import { Failure, failedWith } from "../core/failure.ts";
import { listed, unique } from "../core/words.ts";
import { redact } from "../policy/redaction.ts";
import { notYours } from "../policy/requester.ts";
import type { AggregateRequest } from "../servicenow/aggregate.ts";
import type { Api } from "../servicenow/api.ts";
import { type AggregateRow, hiddenOn, type ListRequest, type Page } from "../servicenow/page.ts";
import { testedFields } from "../servicenow/query/match.ts";
import { allOf, type Query, type Term, termsOf, where } from "../servicenow/query/query.ts";
import { type Row, unexpected } from "../servicenow/row.ts";
import type { Context } from "./context.ts";
import type { Identifier } from "./input/identifier.ts";
import { isFetchable, termsIgnoredIn } from "./local-filter/dropped-terms.ts";
import { filterIgnored, ignoredNames, LocalFilter } from "./local-filter/local-filter.ts";
import type { Source } from "./local-filter/read.ts";
import { filterLocally, locallyFilteredPage, withIds } from "./local-filter/read.ts";
import { type Miss, notFound } from "./not-found.ts";
import { type ScanPage, scanByKey } from "./scan.ts";
import { ScopedApi } from "./scoped-api.ts";
import { SLA, type TableSpec } from "./spec.ts";

export interface FindRequest extends ListRequest {
  /**
   * For a read that only samples or probes: the part of the query that the rows are held to. With it, a dropped
   * term gives a warning, and no other way to the answer is tried.
   */
  expected?: Query;
}

export interface Found extends Page {
  /** The query with the policy's terms added. */
  sent: Query;
  /** How many rows of this page access rules withheld. */
  hidden: number;

  /** Set where the rows were filtered and sorted here. */
  isFilteredLocally?: true;
}

/** One task table. Every read is kept inside the policy, verified, and redacted before it returns. */
export class Records {
  readonly #api: Api;
  readonly #context: Context;
  readonly #scoped: ScopedApi;

  constructor(
    api: Api,
    readonly spec: TableSpec,
    context: Context,
  ) {
    this.#api = api;
    this.#context = context;
    this.#scoped = new ScopedApi(api, context);
  }

  /** One page. Hidden fields are left out of `fields`, and refused in the query. */
  async find({ expected, ...request }: FindRequest): Promise<Found> {
    const { table, isStrict } = this.spec;
    const [page, probed] = await Promise.all([
      this.#fetch(request, expected),
      expected ? [] : this.#ignoredIn(request.query),
    ]);
    if (isStrict && page.hidden > 0 && page.rows.length === 0 && !expected)
      throw new Failure("forbidden", `An access rule hides the rows of ${table}.`);
    const ignored = unique([...probed, ...termsIgnoredIn(page.rows, expected ?? request.query)]);
    if (ignored.length === 0) return page;
    if (expected) {
      const failure = filterIgnored(ignored, "so the sample holds other records too");
      if (isStrict) throw failure;
      this.#context.warnings.addFirst("ignored_by_instance", failure.message);
      return page;
    }
    const localFilter = new LocalFilter(request.query, ignored);
    const filtered = await locallyFilteredPage(
      this.#source,
      localFilter,
      this.#context.metadata,
      table,
      request,
    );
    this.#noteLocalFilter(ignored);
    return { ...filtered, sent: page.sent, hidden: 0, isFilteredLocally: true };
  }

  /** Every row that truly meets a query, a page at a time. */
  async *scan(query: Query, fields: readonly string[], pageSize?: number): AsyncGenerator<ScanPage> {
    const pages = this.#source.walk(query, fields, pageSize);
    const [{ value: first }, probed] = await Promise.all([pages.next(), this.#ignoredIn(query)]);
    const ignored = unique([...probed, ...termsIgnoredIn(first.rows, query)]);
    if (ignored.length > 0) {
      yield* filterLocally(this.#source, new LocalFilter(query, ignored), fields);
      return this.#noteLocalFilter(ignored);
    }
    yield first;
    for await (const page of pages) {
      const late = termsIgnoredIn(page.rows, query);
      if (late.length > 0) throw filterIgnored(late, "that showed only partway through the rows");
      yield page;
    }
  }

  /** Counts on the instance. Counts of the parts of one selection pass it as `whole`, so that it is sampled once. */
  async aggregate(request: AggregateRequest, whole = request.query): Promise<AggregateRow[]> {
    const { policy } = this.#context;
    policy.assertVisible(
      ...request.groupBy,
      ...(request.sum ? [request.sum] : []),
      ...testedFields(request.query),
    );
    const [cells, ignored] = await Promise.all([
      this.#scoped.aggregate(this.spec.table, request, whole),
      this.#ignoredIn(request.query),
    ]);
    if (ignored.length > 0) throw filterIgnored(ignored, "a count on the instance would be wrong");
    return cells.map((cell) => ({ ...cell, ...redact({ id: "", ...cell }, policy) }));
  }

  /** The one record that is meant, with all its fields unless some are named. */
  async locate({ field, value }: Identifier, fields?: readonly string[]): Promise<Row> {
    const row = await this.#scoped
      .one(this.spec, value, fields && [...fields, "number"], (needed) =>
        field === "sys_id" ? this.#byId(value, needed) : this.#byNumber(value, needed),
      )
      .catch((miss) => {
        throw this.#context.policy.concealed(miss);
      });
    return redact(row, this.#context.policy);
  }

  async #fetch(request: ListRequest, asked = request.query): Promise<Found> {
    const { policy } = this.#context;
    policy.assertVisible(...testedFields(asked), ...asked.sorts.map(({ field }) => field));
    const { followed } = this.spec;
    const fields =
      request.fields &&
      [
        ...policy.visible(request.fields),
        ...(followed ? [followed] : []),
        ...testedFields(request.query),
      ].filter((field) => isFetchable(field) || this.spec !== SLA);
    const page = await this.#scoped.list(this.spec, { ...request, fields });
    const rows = page.rows.map((row) => redact(row, policy, followed));
    return { ...page, rows, hidden: hiddenOn(page, request.limit, request.offset) };
  }

  /** A related list counts as ignored if the instance would drop any term inside it. */
  async #ignoredIn(query: Query): Promise<Term[]> {
    const { policy, metadata } = this.#context;
    policy.assertVisible(...testedFields(query));
    const terms = termsOf(query);
    const inside = terms.map(async (term) =>
      term.kind === "related" &&
      term.table === SLA.table &&
      (await metadata.instance.ignoredAmong(term.table, term.clauses.flat())).length > 0
        ? [term]
        : [],
    );
    return (await Promise.all([metadata.instance.ignoredAmong(this.spec.table, terms), ...inside])).flat();
  }

  get #source(): Source {
    return {
      walk: (query, fields, pageSize) =>
        scanByKey(({ expected, ...page }) => this.#fetch({ ...page, fields }, expected), query, pageSize),
      walkSlas: (query, fields) => new Records(this.#api, SLA, this.#context).scan(query, fields),
      byIds: async (ids, fields) =>
        (await this.#fetch({ query: withIds(ids), fields, limit: ids.length })).rows,
    };
  }

  #noteLocalFilter(ignored: Term[]) {
    this.#context.warnings.add(
      "assumed",
      `The instance ignores the filter on ${ignoredNames(ignored)}, so it was applied here, to the ${this.spec.noun}s that this account can open. A link to the list shows more.`,
    );
  }

  #missing(identifier: Identifier, miss: Miss): Promise<Failure> {
    if (this.#context.policy.isRequester) return Promise.resolve(notYours());
    const find = (request: ListRequest) => this.find(request);
    return notFound({ ...this.#context, api: this.#api, spec: this.spec, find }, identifier, miss);
  }

  #byId(sysId: string, fields?: readonly string[]): Promise<Row> {
    return this.#api.get(this.spec.table, sysId, fields).catch(async (error) => {
      throw failedWith(error, "not_found")
        ? await this.#missing({ field: "sys_id", value: sysId }, error)
        : error;
    });
  }

  async #byNumber(number: string, fields?: readonly string[]): Promise<Row> {
    const query = allOf(where("number", "=", number));
    const { rows, total } = await this.#api.list(this.spec.table, { query, fields, limit: 5 });
    if (rows.some((row) => !row.id || row.values.number?.toUpperCase() !== number))
      throw unexpected(`a record other than ${number} came back`);
    const [row] = rows;
    if (!row) throw await this.#missing({ field: "number", value: number }, { total });
    const count = Math.max(rows.length, total ?? 0);
    if (count > 1)
      throw new Failure(
        "ambiguous",
        `${count} ${this.spec.noun}s have the number ${number}. Call again with a sys_id: ${listed(rows.map(({ id }) => id))}.`,
      );
    return row;
  }
}
