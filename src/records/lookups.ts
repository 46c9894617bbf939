import { Failure } from "../core/failure.ts";
import { type Directory, findExact, findPartial } from "../instance/references.ts";
import { redact } from "../policy/redaction.ts";
import type { Api } from "../servicenow/api.ts";
import { downloadSlice, listAttachments } from "../servicenow/attachments.ts";
import type { ApiRequest } from "../servicenow/connection.ts";
import type { ListRequest, Page } from "../servicenow/page.ts";
import { allOf, anyOf, isOneOf, type Query } from "../servicenow/query/query.ts";
import { type Row, shown } from "../servicenow/row.ts";
import type { Context } from "./context.ts";
import { mayLeaveScope } from "./dot-walks.ts";
import type { Identifier } from "./input/identifier.ts";
import { ScopedApi } from "./scoped-api.ts";
import { findTaskTable, type TaskTable } from "./task-table.ts";

/** No task table is among these, so the compiler refuses a read that goes around `Records`. */
type PeopleTable = "sys_user" | "sys_user_group" | "sys_user_grmember";
type LinkTable = "task_ci" | "task_cmdb_ci_service" | "task_outage" | "cmdb_rel_ci";
/** These hold secrets and say nothing of scope, so they are no supporting tables, which a query may reach. */
const FORM_TABLES = [
  "sc_item_option_mtom",
  "question_answer",
  "sc_multi_row_question_answer",
  "question_choice",
  "sc_item_produced_record",
] as const;
export type OtherTable =
  | (typeof FORM_TABLES)[number]
  | "sysapproval_approver"
  | "sys_user_grmember"
  | LinkTable
  | "cmdb_ci"
  | "cmdb_ci_outage"
  | "m2m_kb_to_block_history"
  | "metric_instance"
  | "sys_audit"
  | "kb_knowledge";
type Endpoint =
  `/api/sn_km_api/${string}` | `/api/sn_sc/servicecatalog/items${string}` | `/api/now/on_call_rota/${string}`;

const PROBED_ROWS = 20;

/** What is read beside tasks: people, CIs, articles, attachments, and whether a table is open at all. */
export class Lookups {
  readonly #api: Api;
  readonly #context: Context;
  readonly #scoped: ScopedApi;
  readonly #lister = { list: (table: string, request: ListRequest) => this.#scoped.list({ table }, request) };

  constructor(api: Api, context: Context) {
    this.#api = api;
    this.#context = context;
    this.#scoped = new ScopedApi(api, context);
  }

  /** A column that is hidden on incidents, such as `email`, is hidden here too. Names always show. */
  async people(table: PeopleTable, request: ListRequest): Promise<Page> {
    return this.#redacted(await this.#lister.list(table, request), "name");
  }

  /** These tables' columns share names with an incident's by chance, so nothing is redacted. */
  list(table: OtherTable, request: ListRequest): Promise<Page> {
    return (isOneOf(table, FORM_TABLES) ? this.#api : this.#lister).list(table, request);
  }

  async endpoint(path: Endpoint, params: ApiRequest["params"]): Promise<unknown> {
    return (await this.#api.request({ path, params })).result;
  }

  async entry({ table, keys }: Directory, sysId: string, fields: string[]): Promise<Row> {
    const row = await this.#scoped.one({ table }, sysId, fields, (needed) =>
      this.#api.get(table, sysId, needed),
    );
    return redact(row, this.#context.policy, keys[0]);
  }

  async exactMatches(directory: Directory, text: string, fields: string[]): Promise<Page> {
    const visible = this.#context.policy.visibleColumns(directory);
    return this.#redacted(await findExact(this.#lister, visible, text, fields), directory.keys[0]);
  }

  /** Searches the names, the title where the table has one, and `others`, which must be among `fields`. */
  async partialMatches(
    directory: Directory,
    text: string,
    fields?: string[],
    others: string[] = [],
  ): Promise<Page & { searched: string[] }> {
    const visible = this.#context.policy.visibleColumns(directory);
    const titles = visible.details.filter((column) => column === "short_description");
    const searched = [...visible.keys, ...titles, ...this.#context.policy.visible(others)];
    const page = await findPartial(this.#lister, visible, text, searched, fields);
    return { ...this.#redacted(page, directory.keys[0]), searched };
  }

  /** The columns that an article's template adds to kb_knowledge. The article must come from that table. */
  async templateColumns({
    id,
    values: { sys_class_name = "" },
  }: Row): Promise<[column: string, html: string][]> {
    if (sys_class_name === "kb_knowledge" || !/^\w+$/.test(sys_class_name)) return [];
    const [base, whole] = await Promise.all([
      this.#api.get("kb_knowledge", id),
      this.#api.get(sys_class_name, id),
    ]);
    return Object.keys(whole.values)
      .filter((column) => !(column in base.values) && whole.values[column])
      .map((column) => [column, shown(whole, column)]);
  }

  /** Display names by sys_id, and nothing else of the records. */
  async names({ table, keys: [name] }: Directory, ids: string[]): Promise<[id: string, name: string][]> {
    const query = allOf(anyOf("sys_id", ids));
    const request = { query, fields: [name], limit: ids.length };
    // A custom reference may lead to a table that holds no tasks, and the scope says nothing of that.
    const { rows } = (await mayLeaveScope(this.#context, table))
      ? await this.#scoped.list({ table, isLinked: true }, request)
      : await this.#api.list(table, request);
    return rows.map((row) => [row.id, shown(row, name) || row.id]);
  }

  findTaskTable(identifier: Identifier): Promise<TaskTable | undefined> {
    return findTaskTable(this.#api, this.#context.policy, identifier);
  }

  /** The task must come from `Records`, which is what holds its files to the policy. */
  attachments(task: Row, table = "incident"): Promise<Row[]> {
    return listAttachments(this.#api, table, task.id);
  }

  download(file: Parameters<typeof downloadSlice>[1], start: number, end: number): Promise<Buffer> {
    return downloadSlice(this.#api, file, start, end);
  }

  /** Throws if the table is closed. A closed table can also answer 200 with a count and no rows. */
  async probeTable(table: string, query: Query = allOf(), limit = PROBED_ROWS): Promise<void> {
    const { rows, total } = await this.#api.list(table, { query, fields: [], limit });
    if (rows.length === 0 && total)
      throw new Failure("forbidden", `An access rule hides the rows of ${table}.`);
  }

  /** Throws if the endpoint is closed or absent. */
  async probe(path: string, params?: ApiRequest["params"]): Promise<void> {
    await this.#api.request({ path, params });
  }

  #redacted(page: Page, kept: string): Page {
    return { ...page, rows: page.rows.map((row) => redact(row, this.#context.policy, kept)) };
  }
}
