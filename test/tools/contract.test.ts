import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { PROFILE_NAMES } from "../../src/simulator/index.ts";
import { ORIGIN, openDesk } from "../support/desk.ts";

const DEFAULT_FIELDS = [
  "sys_id",
  "number",
  "short_description",
  "state",
  "priority",
  "assigned_to",
  "assignment_group",
  "sys_updated_on",
];

async function rawResult({ sim }, path) {
  const authorization = `Bearer ${sim.account.accessToken}`;
  const url = `${ORIGIN}/api/now/table/incident${path}sysparm_display_value=false&sysparm_exclude_reference_link=true`;
  return (await (await sim.fetch(url, { headers: { authorization, accept: "application/json" } })).json())
    .result;
}

const withoutOurs = (record) =>
  Object.fromEntries(Object.entries(record).filter(([name]) => !name.startsWith("_")));

for (const profile of PROFILE_NAMES) {
  describe(`the base contract on ${profile}`, () => {
    test("a plain list is the raw first page by sys_id", async () => {
      const desk = await openDesk({ profile });
      const { data } = await desk.ok("list_incidents");
      assert.deepEqual(
        data.records,
        await rawResult(
          desk,
          `?sysparm_query=ORDERBYsys_id&sysparm_limit=20&sysparm_fields=${DEFAULT_FIELDS}&`,
        ),
      );
      assert.deepEqual(
        [data.limit, data.offset, data.total, data.next_offset],
        [20, 0, desk.sim.rows("incident").length, 20],
      );
    });

    test("following next_offset visits each readable incident once, even where sort keys tie", async () => {
      const desk = await openDesk({ profile });
      const seen = [];
      for (let offset = 0; offset !== null; ) {
        const { data } = await desk.ok("list_incidents", {
          sort: "priority",
          fields: ["sys_id"],
          limit: 70,
          offset,
        });
        seen.push(...data.records.map(({ sys_id }) => sys_id));
        offset = data.next_offset;
      }
      assert.deepEqual(
        seen.sort(),
        desk
          .readable()
          .map(({ sys_id }) => sys_id)
          .sort(),
      );
    });

    test("an incident is its raw record, by every form of identifier", async () => {
      const desk = await openDesk({ profile });
      const id = desk.marks.catchUp;
      const number = desk.number(id);
      const raw = await rawResult(desk, `/${id}?`);
      const forms = [
        id,
        id.toUpperCase(),
        ` ${number.toLowerCase()}\n`,
        `#${number}`,
        `${ORIGIN}/incident.do?sys_id=${id}`,
        `${ORIGIN}/nav_to.do?uri=incident.do?sysparm_query=number=${number}`,
        `${ORIGIN}/now/nav/ui/classic/params/target/incident.do%3Fsys_id%3D${id}%26sysparm_stack%3D`,
        `${ORIGIN}/now/sow/record/incident/${id}`,
      ];
      for (const identifier of forms)
        assert.deepEqual(withoutOurs((await desk.ok("get_incident", { identifier })).data), raw, identifier);
    });

    test("create, update and comment each send one request, with the values as given", async () => {
      const desk = await openDesk({ profile });
      const fields = {
        urgency: 2,
        knowledge: true,
        correlation_id: "X-1",
        caller_id: desk.marks.users.caller,
      };
      const { data } = await desk.ok("create_incident", { short_description: "Printer on fire", fields });
      await desk.ok("update_incident", {
        identifier: data.number,
        fields: { correlation_id: "", impact: "1" },
      });
      await desk.ok("add_incident_comment", {
        identifier: data.sys_id,
        text: "Line 1\nLine 2",
        field: "comments",
      });
      assert.deepEqual(
        desk.writes().map(({ method, body }) => [method, body]),
        [
          ["POST", { short_description: "Printer on fire", ...fields, sys_id: data.sys_id }],
          ["PATCH", { correlation_id: "", impact: "1" }],
          ["PATCH", { comments: "Line 1\nLine 2" }],
        ],
      );
      assert.equal(desk.sim.journal(data.sys_id)[0].text, "Line 1\nLine 2");
    });
  });
}

test("a custom field is written and read", async () => {
  const desk = await openDesk();
  const identifier = desk.marks.catchUp;
  await desk.ok("update_incident", { identifier, fields: { u_external_reference: "JIRA-7" } });
  assert.match((await desk.ok("get_incident", { identifier })).text, /u_external_reference: "JIRA-7"/);
});

test("paging falls back from the link to the total, and admits when it has neither", async () => {
  const paging = async (behaviours) => (await (await openDesk({ behaviours })).ok("list_incidents")).data;
  const [noLink, noTotal, neither] = await Promise.all(
    [{ linkHeader: false }, { countHeader: false }, { linkHeader: false, countHeader: false }].map(paging),
  );
  assert.deepEqual([noLink.total, noLink.next_offset], [300, 20]);
  assert.deepEqual([noTotal.total, noTotal.next_offset], [null, 20]);
  assert.deepEqual([neither.total, neither.next_offset], [null, null]);
  assert.ok(neither.next_cursor, "a cursor is given until a page comes back empty");
});
