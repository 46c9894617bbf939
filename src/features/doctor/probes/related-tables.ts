import { TASK_KINDS } from "../../../records/kinds.ts";
import { readLinkedRows } from "../../../records/linked-rows.ts";
import type { OtherTable } from "../../../records/lookups.ts";
import { allOf, anyOf } from "../../../servicenow/query/query.ts";
import { opensTable } from "./access.ts";
import { couldNotTell, failsIfRefused, holdsIf, onEach, type Probe, type Probes } from "./probe.ts";
import { NO_SAMPLE } from "./terms.ts";

const METRICS_READ = 50;

const ROWS_READ = 20;

/** An unknown or unreadable column is left out of an answer without a word, so only a row can show that it is there. */
function hasColumns(table: OtherTable, ...columns: string[]): Probe {
  const names = columns.map((column) => `\`${column}\``).join(", ");
  return {
    assumption: `The account may read \`${table}\`, with ${names}`,
    async run({ reader: { lookups, policy } }) {
      policy.assertVisible(...columns);
      const request = { query: allOf(), fields: columns, limit: ROWS_READ };
      return failsIfRefused(
        readLinkedRows(lookups, table, request).then(({ rows }) => {
          if (rows.length === 0) return couldNotTell("the table is open, and has no rows");
          const absent = columns.filter((column) => !rows.some(({ values }) => column in values));
          return holdsIf(absent.length === 0, `left out: ${absent.join(", ")}`);
        }),
      );
    },
  };
}

/** A custom table's name can say what a company does, so a report gives its place in the setting instead. */
const publicName = (table: string, index: number) =>
  TASK_KINDS.some((kind) => kind.table === table) ? table : `table ${index + 1}`;

export const RELATED_TABLE_PROBES: Probes = {
  task_table: { assumption: "The account may read `task`", run: opensTable("task") },
  other_tasks: {
    assumption: "The account may read each table in `SERVICENOW_TASK_TABLES`",
    async run(context) {
      const tables = new Map(
        context.reader.policy.taskTables.map((table, index) => [publicName(table, index), table]),
      );
      if (tables.size === 0) return couldNotTell("the setting is `none`");
      return onEach([...tables.keys()], (name) => opensTable(tables.get(name) ?? name)(context));
    },
  },
  affected_cis: hasColumns("task_ci", "task", "ci_item"),
  affected_services: hasColumns("task_cmdb_ci_service", "task", "cmdb_ci_service"),
  outages: hasColumns("cmdb_ci_outage", "cmdb_ci", "type", "begin", "end", "task_number"),
  outage_links: hasColumns("task_outage", "task", "outage"),
  ci_relationships: hasColumns("cmdb_rel_ci", "parent", "child", "type"),
  devices: hasColumns("cmdb_ci", "assigned_to"),
  approvals: hasColumns("sysapproval_approver", "sysapproval", "approver", "state"),
  item_answers: hasColumns("sc_item_option_mtom", "request_item", "sc_item_option.item_option_new.type"),
  producer_answers: hasColumns("question_answer", "table_sys_id", "question.type"),
  multi_row_answers: hasColumns(
    "sc_multi_row_question_answer",
    "parent_id",
    "row_index",
    "item_option_new.type",
  ),
  answer_choices: hasColumns("question_choice", "question", "value", "text"),
  produced_records: hasColumns("sc_item_produced_record", "task"),
  article_links: { assumption: "The account may read `m2m_kb_task`", run: opensTable("m2m_kb_task") },
  metrics: {
    assumption: "The account may read `metric_instance`, whose rows name their `field`, `value` and `start`",
    async run(context) {
      const ids = (await context.recent()).map(({ id }) => id);
      if (ids.length === 0) return NO_SAMPLE;
      const fields = ["id", "field", "value", "start"];
      const request = { query: allOf(anyOf("id", ids)), fields, limit: METRICS_READ };
      return failsIfRefused(
        readLinkedRows(context.reader.lookups, "metric_instance", request).then(({ rows }) =>
          rows.length === 0
            ? couldNotTell("no sampled incident has a metric")
            : holdsIf(
                rows.some(({ values }) => fields.every((field) => values[field])),
                "a column is left out or empty",
              ),
        ),
      );
    },
  },
};
