import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { assertUnderstood, openDesk } from "../support/desk.ts";
import { ROOT, unless } from "../support/files.ts";

const FOLDER = join(ROOT, "../shared/recorded");
const recording = (name) => JSON.parse(readFileSync(join(FOLDER, `${name}.json`), "utf8"));

function replay({ status, headers, body }, change = {}) {
  const content = change.body ?? body;
  return new Response(typeof content === "string" ? content : JSON.stringify(content), {
    status: status ?? change.status ?? 200,
    headers: headers ?? {},
  });
}

/** An instance that gives the real answers on the matching routes, and refuses all else. */
function deskWith(routes, settings = {}) {
  const fetch = async (url, { method }) => {
    const [, answer] = routes.find(([pattern]) => pattern.test(`${method} ${decodeURIComponent(url)}`)) ?? [];
    return answer?.() ?? new Response("{}", { status: 403 });
  };
  return openDesk({ fetch, settings });
}

describe("real responses", {
  skip: unless(existsSync(FOLDER), "the recordings in ../shared/recorded"),
}, () => {
  const journalRecord = () => recording("incident-display-all-with-journal").body;
  const GET_ONE = /GET .*incident\/[\da-f]{32}/;
  const LIST = /GET .*table\/incident\?/;

  test("a list is paged by its Link header, and references are unwrapped", async () => {
    const real = recording("incident-list-raw-link-header");
    const probe = [/GET .*sysparm_query=.*sys_id</, () => replay(recording("table-empty-list"))];
    const desk = await deskWith([probe, [LIST, () => replay(real)]]);
    const { data } = await desk.ok("list_incidents", { limit: 1 });
    assert.deepEqual(
      [data.total, data.next_offset, data.records[0].assigned_to],
      [67, 1, real.body.result[0].assigned_to.value],
    );
  });

  test("the answer in which a real instance ignored the filter is caught", async () => {
    const desk = await deskWith([[LIST, () => replay(recording("incident-list-raw-link-header"))]]);
    await desk.fails(
      "unexpected_response",
      "get_incident",
      { identifier: "INC0000040" },
      /other than INC0000040/,
    );
    const { data } = await desk.ok("list_incidents", { query: "number=INC0000040" });
    assertUnderstood(data, /ignores the filter on `number`/);
    assert.ok(data.records.every(({ number }) => number === "INC0000040"));
  });

  test("an empty list is no match", async () => {
    const desk = await deskWith([[LIST, () => replay(recording("table-empty-list"))]]);
    assert.deepEqual((await desk.ok("list_incidents")).data.records, []);
  });

  test("a real journal is split into its twelve entries, in UTC", async () => {
    const desk = await deskWith([[GET_ONE, () => Response.json({ result: journalRecord() })]]);
    const { data, text } = await desk.ok("get_incident", { identifier: journalRecord().sys_id.value });
    assert.deepEqual(
      ["comments", "work_notes"].map(
        (field) => data._journal.filter((entry) => entry.field === field).length,
      ),
      [9, 3],
    );
    assert.deepEqual(
      [data._journal[0].author, data._journal[0].time],
      ["Joe Employee", "2016-12-13 20:30:14"],
    );
    assert.deepEqual(data._unreadable, ["slas", "answers"]);
    assert.doesNotMatch(text, /upon_reject|sys_domain|UNKNOWN/);
  });

  test("a real Portuguese work note is split", async () => {
    const { body } = recording("journal-pt-br-work-note");
    const note = JSON.parse(/"\d\d\/\d\d\/\d{4} [^"]*\(Anota(?:[^"\\]|\\.)*"/.exec(JSON.stringify(body))[0]);
    const result = {
      sys_id: journalRecord().sys_id,
      sys_updated_on: { value: "2026-08-28 14:59:04", display_value: "28/08/2026 11:59:04" },
      work_notes: { value: "", display_value: note },
    };
    const desk = await deskWith([[GET_ONE, () => Response.json({ result })]]);
    const [entry] = (await desk.ok("get_incident", { identifier: result.sys_id.value })).data._journal;
    assert.deepEqual(entry, {
      field: "work_notes",
      author: "Ana Exemplo de Souza",
      time: "2026-08-28 14:59:04",
      text: note.slice(note.indexOf("\n") + 1).trimEnd(),
    });
  });

  test("real metadata gives choices and lengths", async () => {
    const columns = recording("ui-meta-incident-columns").body;
    const desk = await deskWith([[/ui\/meta\/incident/, () => Response.json({ result: { columns } })]]);
    await desk.fails(
      "invalid_input",
      "list_incidents",
      { query: "state=In Progress" },
      /takes 2 for In Progress/,
    );
    await desk.fails(
      "invalid_input",
      "create_incident",
      { short_description: "x".repeat(161) },
      /holds 160 characters/,
    );
  });

  test("a real 201 is a created incident, and its empty description is noticed", async () => {
    const desk = await deskWith([[/POST/, () => replay(recording("incident-create-201-raw"))]]);
    const { data } = await desk.ok("create_incident", { short_description: "Lost on the way" });
    assert.deepEqual([data.number, data._changes[0].status], ["INC0010006", "ignored"]);
  });

  test("real attachments of one name are both listed", async () => {
    const real = recording("attachment-list");
    const id = real.body.result[0].table_sys_id;
    const desk = await deskWith([
      [GET_ONE, () => Response.json({ result: { sys_id: id } })],
      [/attachment\?/, () => replay(real)],
    ]);
    const { data } = await desk.ok("get_incident", { identifier: id, include: ["attachments"] });
    assert.deepEqual(
      data._attachments.map(({ sys_id }) => sys_id),
      real.body.result.map(({ sys_id }) => sys_id),
    );
  });

  const ERRORS = [
    ["error-401-basic", 401, "unauthorized", /Not Authenticated/i],
    ["error-403-acl-text", 403, "forbidden", /ACL Exception/],
    ["error-403-data-policy", 403, "rejected", /Resolution code, Close notes.*data policy/],
    ["error-403-insert-with-sys-id", 403, "rejected", /during insert/],
    ["error-404-no-record", 404, "not_found", /No Record found/],
    ["error-transaction-cancelled-tail", 200, "timeout", /cancelled the transaction/],
    ["hibernation-page-fragment", 200, "unavailable", /hibernating/],
  ];
  for (const [name, status, code, pattern] of ERRORS) {
    test(`${name} is ${code}`, async () => {
      const desk = await deskWith([[GET_ONE, () => replay(recording(name), { status })]]);
      await desk.fails(code, "get_incident", { identifier: "a".repeat(32) }, pattern);
    });
  }
});
