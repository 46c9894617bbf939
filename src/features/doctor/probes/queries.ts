import { Failure, failedWith, orFailure } from "../../../core/failure.ts";
import { readDisplayFormat } from "../../../instance/display-time.ts";
import { emptyOrderOf, SOMETIMES_EMPTY } from "../../../instance/empty-order.ts";
import type { Pair } from "../../../instance/filter-probes.ts";
import { caretPair, NO_RECORD, NO_SUCH_WORD } from "../../../instance/filter-probes.ts";
import { TIME_FIELDS } from "../../../instance/stock.ts";
import type { ListRequest } from "../../../servicenow/page.ts";
import { allOf, anyOf, search, sorted, where } from "../../../servicenow/query/query.ts";
import { OFTEN_WITHHELD, type ProbeContext, SAMPLE_SIZE } from "./context.ts";
import { couldNotTell, fails, failsIfRefused, HOLDS, holdsIf, onEach, type Probes } from "./probe.ts";
import { aroundTime, equalOrEmpty, NO_SAMPLE, tellsApart, tryOnColumn } from "./terms.ts";

const LONG_LIST = 100;

function rangePair(column: string, value: string): Pair {
  if (TIME_FIELDS.includes(column)) return aroundTime(column, value);
  return [where(column, ">=", value), where(column, ">", value)];
}

async function tryOnIncidents(
  context: ProbeContext,
  column: string,
  pairFor: (column: string, value: string) => Pair,
) {
  return tryOnColumn(context, context.reader.incidents, await context.incidents(), column, pairFor);
}

/** Closed incidents come first in the sample, so the index has had time to take the word in. */
async function trySearch(context: ProbeContext, pairFor: (word: string) => Pair) {
  context.reader.policy.assertVisible("short_description");
  for (const row of await context.incidents()) {
    const [word] = /(?<!\S)\p{L}{7,}(?!\S)/u.exec(row.values.short_description ?? "") ?? [];
    if (word) return tellsApart(context, context.reader.incidents, row, pairFor(word));
  }
  return NO_SAMPLE;
}

export const QUERY_PROBES: Probes = {
  equality_filters: {
    assumption: "The account may filter on number, state, priority, group and assignee",
    run: (context) =>
      onEach(
        context.reader.policy.visible(["number", "state", "priority", "assignment_group", "assigned_to"]),
        (column) => tryOnIncidents(context, column, equalOrEmpty),
      ),
  },
  range_queries: {
    assumption: "`<` and `>` are applied to an incident's times, priority and `sys_id`",
    run: (context) =>
      onEach(
        context.reader.policy.visible(["opened_at", "resolved_at", "sys_updated_on", "priority", "sys_id"]),
        (column) => tryOnIncidents(context, column, rangePair),
      ),
  },
  sorting: {
    assumption: "Incidents can be sorted by opening time",
    async run(context) {
      const ids = (await context.recent()).map(({ id }) => id);
      if (ids.length === 0) return NO_SAMPLE;
      const timesBy = async (sort: string) => {
        const query = sorted(allOf(anyOf("sys_id", ids)), sort);
        const page = await context.reader.incidents.find({
          query,
          fields: ["opened_at"],
          limit: SAMPLE_SIZE,
        });
        return page.rows.map(({ values }) => values.opened_at).filter(Boolean);
      };
      return failsIfRefused(
        Promise.all([timesBy("opened_at"), timesBy("-opened_at")]).then(([up, down]) => {
          if (new Set(up).size < 2) return NO_SAMPLE;
          const isInOrder = [up, down.reverse()].every((times) => `${times}` === `${[...times].sort()}`);
          return holdsIf(isInOrder, "the rows come in another order");
        }),
      );
    },
  },
  empty_sorts_first: {
    assumption: "Empty values sort before all others",
    async run({ reader: { incidents, policy } }) {
      const list = (request: ListRequest) => incidents.find({ ...request, expected: allOf() });
      const order = await emptyOrderOf(list, policy.visible(SOMETIMES_EMPTY));
      return order ? holdsIf(order === "first", "they sort last") : NO_SAMPLE;
    },
  },
  utc_literals: {
    assumption: "A time in a query is read as UTC",
    async run(context) {
      const { incidents, policy } = context.reader;
      policy.assertVisible("opened_at");
      const row = (await context.incidents()).find(
        (candidate) => readDisplayFormat(candidate, ["opened_at"])[0]?.samples[0]?.offsetMs,
      );
      if (!row) return couldNotTell("no sampled time is shown in a zone other than UTC");
      const time = row.values.opened_at ?? "";
      const ranges = await tellsApart(context, incidents, row, aroundTime("opened_at", time));
      if (ranges.verdict !== "holds") return couldNotTell("ranges on opened_at are not applied");
      return holdsIf(
        await context.meets(incidents, row, where("opened_at", ">=", time), where("opened_at", "<=", time)),
        "an incident is not found at its own stored time",
      );
    },
  },
  caret_escape: {
    assumption: "`^^` in a query is a caret",
    run: (context) => tryOnIncidents(context, "number", (_column, number) => caretPair(number)),
  },
  negation_skips_empty: {
    assumption: "`!=` and `NOT IN` leave out empty values",
    async run(context) {
      const { incidents, policy } = context.reader;
      policy.assertVisible("assigned_to");
      const row = (await context.incidents()).find(({ values }) => values.assigned_to === "");
      if (!row) return NO_SAMPLE;
      const [isDropped, ...kept] = await Promise.all(
        (["=", "!=", "NOT IN"] as const).map((operator) =>
          context.meets(incidents, row, where("assigned_to", operator, NO_RECORD)),
        ),
      );
      if (isDropped) return couldNotTell("terms on assigned_to are ignored");
      return holdsIf(!kept.includes(true), "an empty value is kept");
    },
  },
  unknown_column: {
    assumption: "A term on an unknown column is dropped",
    async run(context) {
      const [row] = await context.recent();
      if (!row) return NO_SAMPLE;
      const meets = context.meets(context.reader.incidents, row, where("u_no_such_field", "=", "1"));
      return failsIfRefused(meets.then((isMet) => holdsIf(isMet, "the query matches nothing")));
    },
  },
  withheld_column: {
    assumption: "A term on a column that answers leave out is not refused",
    async run(context) {
      const { incidents, policy } = context.reader;
      const [row] = await context.recent();
      const absent = policy.visible(OFTEN_WITHHELD).filter((column) => row && !(column in row.values));
      if (!row || absent.length === 0) return couldNotTell("no sampled column is left out");
      const terms = absent.map((column) => where(column, "ISNOTEMPTY"));
      const outcome = await orFailure(context.meets(incidents, row, ...terms));
      if (!(outcome instanceof Failure)) return HOLDS;
      if (!failedWith(outcome, "forbidden")) throw outcome;
      return fails("the query is refused");
    },
  },
  long_queries: {
    assumption: "A query that lists 100 ids is answered",
    async run(context) {
      const [row] = await context.recent();
      if (!row) return NO_SAMPLE;
      const others = Array.from({ length: LONG_LIST - 1 }, (_, index) => String(index).padStart(32, "0"));
      const meets = context.meets(context.reader.incidents, row, anyOf("sys_id", [...others, row.id]));
      return failsIfRefused(meets.then((isMet) => holdsIf(isMet, "the last id is missed")));
    },
  },
  text_search: {
    assumption: "`123TEXTQUERY321` finds a word of a title",
    run: (context) =>
      trySearch(context, (word) => [
        search("123TEXTQUERY321", word),
        search("123TEXTQUERY321", NO_SUCH_WORD),
      ]),
  },
  or_text_search: {
    assumption: "`IR_OR_QUERY` works in the Table API",
    run: (context) =>
      trySearch(context, (word) => [
        search("IR_OR_QUERY", `${NO_SUCH_WORD} ${word}`),
        search("IR_OR_QUERY", NO_SUCH_WORD),
      ]),
  },
};
