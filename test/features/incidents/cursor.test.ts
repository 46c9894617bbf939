import assert from "node:assert/strict";
import { test } from "node:test";
import fc from "fast-check";
import { PROFILE_NAMES } from "../../../src/simulator/index.ts";
import { assertWarns, hasWarning, isOpen, numbersOf, openDesk } from "../../support/desk.ts";

const COUNTED = /cursor counted rows/;

/** Every page, with `between` run after each. */
async function allPages(desk, given, between = (_page) => {}) {
  const pages = [];
  for (let cursor; cursor !== null; cursor = pages.at(-1).next_cursor) {
    assert.ok(pages.length < 200, "the cursor never ends");
    pages.push((await desk.ok("list_incidents", { ...given, cursor })).data);
    await between(pages.at(-1));
  }
  return pages;
}
const numbersIn = (pages) => pages.flatMap(({ records }) => records.map(({ number }) => number));

const SORT_FIELDS =
  "priority state opened_at due_date assigned_to assignment_group cmdb_ci parent_incident category subcategory hold_reason number made_sla caller_id.email sys_id".split(
    " ",
  );

for (const profile of PROFILE_NAMES) {
  test(`on ${profile}, each row that still matches comes once, whatever the sort and the edits`, async () => {
    const sorts = fc.uniqueArray(fc.constantFrom(...SORT_FIELDS), { minLength: 1, maxLength: 3 });
    const signs = fc.array(fc.constantFrom("", "-"), { minLength: 3, maxLength: 3 });
    const desk = await openDesk({ profile });
    const { sim } = desk;
    const property = async (fields, directions, limit, picks) => {
      const rows = sim.rows("incident").filter(isOpen);
      const mark = (row, correlation_id) => sim.update("incident", row.sys_id, { correlation_id });
      for (const row of rows) mark(row, "listed");
      const given = {
        query: "correlation_id=listed",
        sort: fields.map((field, index) => directions[index] + field).join(),
        fields: ["number"],
      };
      const order = numbersIn(await allPages(desk, { ...given, limit: 100 }));
      const gone = new Set();
      const pages = await allPages(desk, { ...given, limit }, ({ records }) => {
        const anchor = rows.find(({ number }) => number === records.at(-1)?.number);
        const [leaving, edited] = [0, 1].map(() => rows[picks.next().value % rows.length]);
        for (const row of anchor && picks.next().value % 2 ? [leaving, anchor] : [leaving]) {
          mark(row, "");
          gone.add(row.number);
        }
        sim.addJournal(edited.sys_id, { field: "work_notes", text: "Looked at it" });
      });
      const seen = numbersIn(pages);
      const stays = (number) => !gone.has(number);
      assert.ok(pages.length > 2 && !pages.some((page) => hasWarning(page, COUNTED)));
      assert.equal(new Set(seen).size, seen.length);
      assert.deepEqual(seen.filter(stays), order.filter(stays));
      assert.deepEqual(order.toSorted(), numbersOf(desk.readable().filter(isOpen)));
    };
    await fc.assert(
      fc.asyncProperty(sorts, signs, fc.integer({ min: 4, max: 12 }), fc.infiniteStream(fc.nat()), property),
      { seed: 15, numRuns: 15, endOnFailure: true, includeErrorInReport: true },
    );
  });
}

test("the unassigned queue can be routed page by page", async () => {
  const desk = await openDesk();
  const queue = numbersOf(desk.readable().filter((row) => isOpen(row) && !row.assigned_to));
  const pages = await allPages(desk, { assigned_to: "nobody", state: ["open"], limit: 3 }, ({ records }) => {
    for (const { sys_id } of records)
      desk.sim.update("incident", sys_id, { assigned_to: desk.sim.account.sysId });
  });
  assert.ok(pages.length > 2);
  assert.deepEqual(numbersIn(pages).sort(), queue);
  assert.deepEqual(
    pages.flatMap(({ warnings }) => warnings),
    [],
  );
});

test("a short cursor, offered in the text, gives in another process the page that an offset gives", async () => {
  const desk = await openDesk();
  const given = { state: ["open"], text: "vpn", limit: 2 };
  const { data, text } = await desk.ok("list_incidents", given);
  assert.ok(data.next_cursor.length <= 80 && text.includes(`cursor ${data.next_cursor}`));
  const other = await openDesk({ sim: desk.sim, clock: desk.clock });
  assert.deepEqual(
    (await other.ok("list_incidents", { cursor: data.next_cursor, ...given })).data,
    (await desk.ok("list_incidents", { ...given, offset: 2 })).data,
  );
});

test("a cursor is refused with another filter or sort, with an offset, and when damaged", async () => {
  const desk = await openDesk();
  const given = { state: ["open"], limit: 2 };
  const { next_cursor: cursor } = (await desk.ok("list_incidents", given)).data;
  const refuses = (changes, pattern) =>
    desk.fails("invalid_input", "list_incidents", { ...given, cursor, ...changes }, pattern);
  for (const changes of [{ state: ["New"] }, { sort: "number" }, { cursor: cursor.slice(0, -1) }])
    await refuses(changes, /other filters/);
  for (const bad of ["20", `9${cursor.slice(1)}`]) await refuses({ cursor: bad }, /is not a `next_cursor`/);
  await refuses({ offset: 2 }, /not both/);
  await desk.ok("list_incidents", { ...given, cursor, limit: 5, fields: ["number"] });
});

test("a cursor names the incidents that may have moved, and warns of nothing where none has", async () => {
  const desk = await openDesk();
  const given = { sort: "-sys_updated_on", limit: 100 };
  desk.clock.advance(60_000);
  assert.deepEqual(
    (await allPages(desk, given)).flatMap(({ warnings }) => warnings),
    [],
  );
  const [oldest] = (await desk.ok("list_incidents", { sort: "sys_updated_on" })).data.records;
  const touch = () => desk.sim.addJournal(oldest.sys_id, { field: "work_notes", text: "Looked at it" });
  assertWarns((await allPages(desk, given, touch))[1], new RegExp(`missed or given twice.*${oldest.number}`));
});

for (const sort of ["assigned_to", "-assigned_to", "resolved_at", "-resolved_at"])
  test(`where empty values sort last, a cursor by ${sort} gives every row`, async () => {
    const desk = await openDesk({ incidentCount: 80, behaviours: { emptyValuesSort: "last" } });
    assert.deepEqual(numbersIn(await allPages(desk, { sort, limit: 9 })).sort(), numbersOf(desk.readable()));
  });

test("a cursor that would end short of the total is an error", async () => {
  const { sim, clock } = await openDesk();
  const fetch = (url, init) =>
    sim.fetch(String(url).replace(/number(%3E|>)/, "number%3EINC0010250%5E$&"), init);
  const desk = await openDesk({ sim, clock, fetch });
  const { next_cursor: cursor } = (await desk.ok("list_incidents", { sort: "number" })).data;
  await desk.fails(
    "conflict",
    "list_incidents",
    { sort: "number", cursor },
    /\d+ incidents short of the total/,
  );
});

test("a cursor of format 1 gives the next page", async () => {
  const desk = await openDesk();
  const cursor = "1.d9076e59.3.02e15fe4d136be508772bbe51b265b76";
  const later = desk
    .readable()
    .map(({ sys_id }) => sys_id)
    .filter((id) => id > cursor.slice(-32));
  const { records } = (await desk.ok("list_incidents", { cursor })).data;
  assert.deepEqual(
    records.map(({ sys_id }) => sys_id),
    later.sort().slice(0, 20),
  );
});

test("pages that access rules hide whole are stepped over, even as their rows leave", async () => {
  const { sim, clock, marks } = await openDesk();
  const account = sim.addAccount({ userName: "narrow", readableGroups: [marks.groups.network] });
  const desk = await openDesk({ sim, clock, account });
  const add = (number, fields) => sim.insert("incident", { ...fields, number, correlation_id: "listed" });
  const hidden = ["INC9000002", "INC9000003", "INC9000004", "INC9000005"].map((number) => add(number, {}));
  const shown = ["INC9000001", "INC9000006", "INC9000007", "INC9000008"];
  for (const number of shown) add(number, { assignment_group: marks.groups.network });
  const given = { query: "correlation_id=listed", sort: "number", limit: 2 };
  const pages = await allPages(desk, given, ({ records }) => {
    if (records.length === 0) sim.update("incident", hidden.shift().sys_id, { correlation_id: "" });
  });
  assert.ok(pages.some(({ records }) => records.length === 0));
  assert.deepEqual(numbersIn(pages), shown);
});

test("text that a query cannot state is paged by counting, which stops if the earlier pages change", async () => {
  const desk = await openDesk();
  const titles = ["javascript:gs.now()", "NULL", " padded", "x".repeat(150), "a^NQactive=true", "é.ü", "z"];
  const rows = titles.map((short_description) =>
    desk.sim.insert("incident", { short_description, correlation_id: "listed" }),
  );
  const pages = await allPages(desk, { query: "correlation_id=listed", sort: "short_description", limit: 1 });
  assert.deepEqual(numbersIn(pages).sort(), numbersOf(rows));
  assert.ok(!pages.some((page) => hasWarning(page, COUNTED)));
  desk.sim.update("incident", pages[0].records[0].sys_id, { correlation_id: "" });
  const again = { query: "correlation_id=listed", sort: "short_description", cursor: pages[0].next_cursor };
  await desk.fails("conflict", "list_incidents", again, /entered or left/);
});

for (const behaviours of [
  { rangeQueries: "dropped" },
  { rangeDeniedFields: ["priority"] },
  { rangeDeniedFields: ["sys_id"] },
  { ignoredQueryFields: ["priority"] },
])
  test(`with ${JSON.stringify(behaviours)}, the pages are those of a healthy instance`, async () => {
    const pages = await allPages(await openDesk({ behaviours }), { sort: "priority", limit: 100 });
    assert.deepEqual(
      numbersIn(pages),
      numbersIn(await allPages(await openDesk(), { sort: "priority", limit: 100 })),
    );
  });

for (const behaviours of [
  { countHeader: false },
  { countHeader: false, linkHeader: false },
  { ignoredQueryFields: ["state"] },
  { textSearch: "unindexed" },
])
  test(`with ${JSON.stringify(behaviours)}, a cursor gives the whole list`, async () => {
    const given = { state: ["open"], text: "vpn", sort: "priority" };
    const desk = await openDesk({ behaviours });
    const pages = await allPages(desk, { ...given, limit: 2 });
    assert.ok(pages.length > 2);
    assert.deepEqual(numbersIn(pages), numbersIn([(await desk.ok("list_incidents", given)).data]));
  });
