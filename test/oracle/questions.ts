// Each tool's questions. A question has the arguments to send, and turns the answer into claims:
// `{ figure, stated, truth, uses, warnings }`, one for each thing that the answer asserts.
import { count } from "./count-question.ts";
import { drawPeriod, STARTS } from "./periods.ts";
import { drawFilters, drawSelection } from "./selection.ts";
import { QUEUE_PARTS, SORTS } from "./vocabulary.ts";
import { HOUR } from "./world.ts";

/** More than any walk needs, so that one which goes round in circles ends, with its rows given twice. */
const MOST_PAGES = 200;

function list(dice, world) {
  const period = dice.chance(0.5) ? drawPeriod(dice, world.now) : undefined;
  const { given, uses, rows, dateField } = drawSelection(dice, world, period);
  const sort = dice.chance(0.5) ? dice.pick(["", "-"]) + dice.pick(SORTS) : undefined;
  const isFiltered = Object.keys(given).some((name) => name !== "query");
  const order = sort ?? (isFiltered && !world.hidden.includes(dateField) ? `-${dateField}` : undefined);
  const sortField = order?.replace("-", "");
  const limit = Math.min(100, Math.max(dice.pick([3, 20, 100]), Math.ceil(rows.length / 6)));
  const isByCursor = dice.chance(0.65);
  const byId = new Map(world.everyIncident.map((row) => [row.sys_id, row]));
  const readable = rows.filter(({ isReadable }) => isReadable);
  const numbers = (some) =>
    some
      .map(({ number }) => number)
      .sort()
      .join();
  const keyOf = ({ sys_id }) => {
    const value = byId.get(sys_id)[sortField];
    return world.users.find((user) => user.sys_id === value)?.name.toLowerCase() ?? value;
  };
  // Empty values may stand at either end, as databases differ.
  const isInOrder = (records) => {
    const keys = order === sortField ? records.map(keyOf) : records.map(keyOf).reverse();
    const [empty, filled] = [keys.filter((key) => !key), keys.filter(Boolean).sort()];
    return [[...empty, ...filled].join(), [...filled, ...empty].join()].includes(keys.join());
  };
  const isAltered = ({ sla: _, ...record }) =>
    Object.entries(record).some(([field, value]) => byId.get(record.sys_id)[field] !== value);

  return {
    tool: "list_incidents",
    given: { ...given, sort, limit },
    uses: [...uses, ...(sortField ? [sortField] : [])],
    async claims(ask) {
      const pages = [];
      for (let cursor; isByCursor && cursor !== null && pages.length < MOST_PAGES; ) {
        pages.push(await ask({ cursor }));
        cursor = pages.at(-1).next_cursor;
      }
      for (let offset = 0; !isByCursor && offset !== null && pages.length < MOST_PAGES; ) {
        const page = await ask({ offset });
        pages.push(page);
        // With neither a total nor a next offset, a reader goes on until a page is empty.
        offset = page.next_offset ?? (page.total === null && page.records.length > 0 ? offset + limit : null);
      }
      const all = pages.flatMap(({ records }) => records);
      const warnings = pages.flatMap((page) => page.warnings);
      const onPage = ({ total, records, offset, warnings }) =>
        [
          {
            figure: "total",
            stated: total,
            isOptional: true,
            truth: rows.length,
            truthOfReadable: readable.length,
          },
          {
            figure: "stray rows",
            stated: numbers(records.filter(({ sys_id }) => !rows.includes(byId.get(sys_id)))),
            truth: "",
          },
          { figure: "altered rows", stated: numbers(records.filter(isAltered)), truth: "", uses: [] },
        ].map((claim) => ({ uses, ...claim, figure: `at ${offset}: ${claim.figure}`, warnings }));
      return [
        ...pages.flatMap(onPage),
        {
          figure: "rows",
          stated: numbers(all),
          truth: numbers(readable),

          uses,
          warnings,
        },
        ...(order
          ? [{ figure: "order", stated: isInOrder(all), truth: true, uses: [sortField], warnings }]
          : []),
      ];
    },
  };
}

function queue(dice, world) {
  const names = dice.pick([[], ["group"], ["group"], ["group"], ["assigned_to"], ["group", "assigned_to"]]);
  const { given, uses, rows: chosen } = drawFilters(dice, world, names);
  const rows = names.length > 0 ? chosen : chosen.filter(({ assigned_to }) => assigned_to === world.me);
  if (names.length === 0) uses.push("assigned_to");
  const { since, from } = dice.chance(0.6)
    ? dice.pick(STARTS)(dice, world.now)
    : { from: world.now - 12 * HOUR };
  const parts = Object.keys(QUEUE_PARTS).filter((name) => name !== "unassigned" || names.join() === "group");

  return {
    tool: "get_queue_summary",
    given: { ...given, since },
    uses: [...uses, ...QUEUE_PARTS.open.uses],
    async claims(ask) {
      const { open, sections, warnings } = await ask();
      return parts.flatMap((part) => {
        const { test, uses: own } = QUEUE_PARTS[part];
        const members = rows.filter((row) => test(row, world, from));
        const section = part === "open" ? { total: open } : sections.find(({ name }) => name === part);
        const strays = (section?.top ?? []).filter(
          (shown) => !members.some(({ number }) => number === shown),
        );
        const shared = {
          part,
          warnings,
          uses: [...uses, ...own, ...(/^(opened|resolved)$/.test(part) ? ["a period"] : [])],
        };
        return [
          {
            ...shared,
            figure: `${part}: total`,
            stated: section?.total,
            isLowerBound: section?.at_least,
            truth: members.length,
            truthOfReadable: members.filter(({ isReadable }) => isReadable).length,
            hasHiddenRows: rows.some(({ isReadable }) => !isReadable),
          },
          { ...shared, figure: `${part}: stray rows`, stated: strays.join(), truth: "" },
        ];
      });
    },
  };
}

export const drawQuestion = (dice, world) =>
  dice.pick([count, count, count, count, list, list, queue])(dice, world);
