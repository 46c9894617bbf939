import { SECOND } from "../../../core/clock.ts";
import { JOURNALS } from "../../../instance/stock.ts";
import { allOf, anyOf, where } from "../../../servicenow/query/query.ts";
import { fromStoredTime, type Row } from "../../../servicenow/row.ts";
import { hasCapability } from "./access.ts";
import type { ProbeContext } from "./context.ts";
import { couldNotTell, fails, failsIfRefused, HOLDS, holdsIf, type Probes } from "./probe.ts";
import { NO_SAMPLE } from "./terms.ts";

/** The stamps and the figure are each rounded to a second. */
const ROUNDING_SECONDS = 2;

const journalOf = ({ labels }: Row) => JOURNALS.map((field) => labels[field] ?? "").join("");

/** The ids of the journal rows of an incident that is seen to have notes. */
async function journalRows(context: ProbeContext) {
  const row = (await context.withJournals()).find(journalOf);
  const table = context.reader.recordsOf({ table: "sys_journal_field", noun: "note" });
  return row && table.find({ query: allOf(where("element_id", "=", row.id)), fields: [], limit: 1 });
}

/** The first page of a list that is known to have a second. */
async function firstOfTwoPages(context: ProbeContext) {
  const ids = (await context.recent()).slice(0, 2).map(({ id }) => id);
  if (ids.length < 2) return undefined;
  return context.reader.incidents.find({ query: allOf(anyOf("sys_id", ids)), fields: [], limit: 1 });
}

export const INCIDENT_PROBES: Probes = {
  count_header: {
    assumption: "A list carries its total in `X-Total-Count`",
    async run(context) {
      const page = await firstOfTwoPages(context);
      if (!page) return NO_SAMPLE;
      return holdsIf(page.total === 2, page.total === null ? "the header is missing" : "the total is wrong");
    },
  },
  link_header: {
    assumption: "A list with more pages carries a `Link` header",
    run: async (context) =>
      (await firstOfTwoPages(context))
        ? holdsIf(context.answers.sawHeader("link"), "the header is missing")
        : NO_SAMPLE,
  },
  count_includes_hidden: {
    assumption: "`X-Total-Count` includes rows that ACLs hide",
    async run(context) {
      const page = await journalRows(context);
      if (!page || page.rows.length > 0) return couldNotTell("no row is known to be hidden");
      if (page.total === null) return couldNotTell("the header is missing");
      return holdsIf(page.total > 0, "hidden journal rows are not counted");
    },
  },
  journal_table_closed: {
    assumption: "`sys_journal_field` shows the account no rows",
    async run(context) {
      const page = await journalRows(context);
      return page ? holdsIf(page.rows.length === 0, "its rows can be read") : NO_SAMPLE;
    },
  },
  journal_markup: {
    assumption: "A journal shows `<` as it was written",
    async run(context) {
      const text = (await context.withJournals()).map(journalOf).join("");
      if (text.includes("<")) return HOLDS;
      return text.includes("&lt;")
        ? fails("it is only seen as &lt;")
        : couldNotTell("no sampled note has one");
    },
  },
  ui_metadata: {
    assumption: "The account may read `/api/now/ui/meta`",
    run: hasCapability("metadata"),
  },
  aggregate_labels: {
    assumption: "`/api/now/stats` answers, and gives each group a `value` and a `display_value`",
    async run(context) {
      const row = (await context.recent()).find(({ labels }) => labels.state);
      if (!row) return NO_SAMPLE;
      const query = allOf(where("sys_id", "=", row.id));
      return failsIfRefused(
        context.reader.incidents.aggregate({ query, groupBy: ["state"] }).then(([cell]) => {
          const isSame = cell?.values.state === row.values.state && cell?.labels.state === row.labels.state;
          return holdsIf(isSame, "a group's state differs from its incident's");
        }),
      );
    },
  },
  resolve_time: {
    assumption: "`calendar_stc` equals the time from `opened_at` to `resolved_at`",
    async run(context) {
      context.reader.policy.assertVisible("calendar_stc", "opened_at", "resolved_at");
      const gaps = (await context.incidents())
        .filter(({ values }) => values.calendar_stc)
        .map(({ values }) => {
          const seconds = (fromStoredTime(values.resolved_at) - fromStoredTime(values.opened_at)) / SECOND;
          return Math.abs(seconds - Number(values.calendar_stc));
        })
        .filter((gap) => !Number.isNaN(gap));
      if (gaps.length === 0) return NO_SAMPLE;
      const off = gaps.filter((gap) => gap > ROUNDING_SECONDS);
      return holdsIf(off.length === 0, `${off.length} of ${gaps.length} sampled differ`);
    },
  },
};
