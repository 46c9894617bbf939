import { Failure } from "../core/failure.ts";
import { unique } from "../core/words.ts";
import { fieldOf } from "../instance/schema.ts";
import { isSupportingTable } from "../instance/stock.ts";
import type { RowRule } from "../policy/policy.ts";
import { identityOnly } from "../policy/redaction.ts";
import { type AggregateRequest, aggregate } from "../servicenow/aggregate.ts";
import type { Api } from "../servicenow/api.ts";
import type { AggregateRow, ListRequest, Page } from "../servicenow/page.ts";
import { meets, testedFields } from "../servicenow/query/match.ts";
import { allOf, narrowed, type Query } from "../servicenow/query/query.ts";
import { isSysId, type Row } from "../servicenow/row.ts";
import type { Context } from "./context.ts";
import { assertWalkInScope } from "./dot-walks.ts";
import { isFetchable } from "./local-filter/dropped-terms.ts";
import { INCIDENT, SLA, type TableSpec, viaTask } from "./spec.ts";

const ROWS_SAMPLED = 100;
/** An empty value, a flag, or a small number such as a counter. */
const WORDLESS = /^(|true|false|-?\d{1,3})$/;

const fieldsOf = (rules: RowRule[]) => testedFields(allOf(...rules.map(({ clause }) => clause)));

/**
 * The Table and Aggregate APIs, held to the policy's scope. The scope is added to each query, and then tested on
 * each row that comes back, since the instance may drop a term without saying so.
 */
export class ScopedApi {
  readonly #samples = new WeakMap<Query, Promise<Page>>();

  constructor(
    private readonly api: Api,
    private readonly context: Context,
  ) {}

  /** `sent` is the query with the scope added. */
  async list(
    { table, isLinked }: Pick<TableSpec, "table" | "isLinked">,
    request: ListRequest,
  ): Promise<Page & { sent: Query }> {
    const { query, fields } = request;
    const rules = await this.#rules(table, [
      ...(fields ?? []),
      ...testedFields(query),
      ...query.sorts.map(({ field }) => field),
    ]);
    const sent = isLinked ? query : await this.#narrowed(table, query, rules);
    const page = await this.api.list(table, {
      ...request,
      query: sent,
      fields: fields && [...fields, ...fieldsOf(rules)],
    });
    if (table === INCIDENT.table && request.limit > 1)
      this.context.metadata.instance.role.notice(page, request.limit, request.offset);
    const rows = isLinked
      ? page.rows.map((row) => (brokenRule(row, rules) ? identityOnly(row, testedFields(query)) : row))
      : inScope(table, page.rows, rules);
    return { ...page, rows, sent };
  }

  /** One record, which `fetch` reads with the fields that it is given. `name` is what a refusal calls it. */
  async one(
    { table, isLinked }: Pick<TableSpec, "table" | "isLinked">,
    name: string,
    fields: readonly string[] | undefined,
    fetch: (fields?: readonly string[]) => Promise<Row>,
  ): Promise<Row> {
    const { policy } = this.context;
    if (!isLinked && !policy.mayRead(table)) throw policy.outOfClasses(`${name} is`);
    const rules = await this.#rules(table, fields ?? []);
    const row = await fetch(fields && [...fields, ...fieldsOf(rules)]);
    if (!isLinked) assertClassKnown(table, row, rules);
    const broken = brokenRule(row, rules);
    if (broken && !isLinked) throw broken.outside(`${name} is`);
    return broken ? identityOnly(row) : row;
  }

  /**
   * The Aggregate API ignores access rules on rows, so a group or a sum could show what is in a hidden record.
   * Such a count is refused, and its caller reads the rows instead, if a sample of `whole` has a hidden row or
   * field, or if a group holds text that is neither a choice of its field nor seen in that sample.
   */
  async aggregate(table: string, request: AggregateRequest, whole: Query): Promise<AggregateRow[]> {
    const shown = [...request.groupBy, ...(request.sum ? [request.sum] : [])];
    const rules = await this.#rules(table, [...shown, ...testedFields(request.query)]);
    const query = await this.#narrowed(table, request.query, rules);
    // Grouping by the scope's fields as well proves that the instance kept to it.
    const groupBy = unique([...request.groupBy, ...fieldsOf(rules)]);
    const fields = shown.filter(isFetchable);
    if (shown.length > 0 && !this.#samples.has(whole))
      this.#samples.set(whole, this.list({ table }, { query: whole, fields, limit: ROWS_SAMPLED }));
    const [cells, sample] = await Promise.all([
      aggregate(this.api, table, { ...request, query, groupBy }),
      shown.length > 0 ? this.#samples.get(whole) : undefined,
    ]);
    const kept = inScope(table, cells, rules);
    if (!sample) return kept;
    const counted = sample.total ?? kept.reduce((sum, { count }) => sum + count, 0);
    const schema = await this.context.metadata.schema();
    const mayShow = (path: string, value = "", label = "") =>
      WORDLESS.test(value) ||
      // A reference is displayed by name, which tells it from text that looks like a sys_id.
      (isSysId(value) && label !== value) ||
      (table === SLA.table && !path.startsWith("task.")) ||
      fieldOf(schema, path.replace(/^task\.(ref_incident\.)?/, "")).choices?.some(
        (choice) => choice.value === value,
      ) ||
      sample.rows.some(({ values }) => values[path] === value);
    if (
      sample.rows.length < Math.min(counted, ROWS_SAMPLED) ||
      sample.rows.some(({ values }) => fields.some((field) => !(field in values))) ||
      kept.some(({ values, labels }) =>
        request.groupBy.some((path) => !mayShow(path, values[path], labels[path])),
      )
    )
      throw new Failure(
        "forbidden",
        `A count on the instance could show what access rules hide in ${table}.`,
      );
    return kept;
  }

  /** Also refuses a dot-walk out of the scope. An SLA is in scope when its incident is. */
  async #rules(table: string, paths: readonly string[]): Promise<RowRule[]> {
    const { policy } = this.context;
    if (table === SLA.table)
      return (await policy.scopeOf(INCIDENT.table)).map((rule) => ({
        ...rule,
        clause: rule.clause.map((term) => ({ ...term, field: viaTask(term.field) })),
      }));
    const walks = isSupportingTable(table) ? [] : paths.filter((path) => path.includes("."));
    const [rules] = await Promise.all([
      policy.scopeOf(table),
      ...walks.map((path) => assertWalkInScope(this.context, table, path)),
    ]);
    return rules;
  }

  async #narrowed(table: string, query: Query, rules: RowRule[]): Promise<Query> {
    const { policy, metadata } = this.context;
    if (!policy.mayRead(table)) throw policy.outOfClasses(`${table} is`);
    // Rows are tested too, but a total, or the very fact of a refusal, would tell of records outside.
    for (const { clause, ignored } of rules)
      for (const { field } of ignored ? clause : [])
        if (await metadata.instance.ignoresFilterOn(field.replace(/^task\./, ""))) throw ignored;
    return narrowed(query, ...rules.map(({ clause }) => clause));
  }
}

/** A field that cannot be read meets no condition. */
const brokenRule = ({ values }: Pick<Row, "values">, rules: RowRule[]) =>
  rules.find(({ clause }) => !clause.some((term) => meets({ id: "", labels: {}, values }, term)));

/** A row with no class may be of one that is not listed. To leave it out would make a list look whole. */
function assertClassKnown(table: string, { values }: Pick<Row, "values">, rules: RowRule[]) {
  if (!values.sys_class_name && fieldsOf(rules).includes("sys_class_name"))
    throw new Failure(
      "forbidden",
      `This account cannot read \`sys_class_name\` in ${table}, so a record's kind cannot be checked against SERVICENOW_TASK_TABLES. Ask an admin for a read ACL on that field.`,
    );
}

const inScope = <T extends Pick<Row, "values">>(table: string, rows: T[], rules: RowRule[]): T[] =>
  rows.filter((row) => {
    assertClassKnown(table, row, rules);
    const broken = brokenRule(row, rules);
    if (broken?.ignored) throw broken.ignored;
    return !broken;
  });
