import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { measureSimilar } from "../../../bench/similar-labelled.ts";
import { numbersOf, openDesk } from "../../support/desk.ts";

describe("find_similar_incidents", () => {
  test("keeps its recall on the tuning half of the model-labelled set", async () => {
    for (const { recallAt5, leftEmpty } of Object.values(await measureSimilar("tune")))
      assert.ok(recallAt5 >= 0.6 && leftEmpty >= 2, `${recallAt5} ${leftEmpty}`);
  });

  test("leaves out the incident itself, and prefers its CI, then the newer", async () => {
    const desk = await openDesk();
    const add = (more) =>
      desk.sim.insert("incident", { short_description: "Turnstile jams at gate", ...more }).number;
    const cmdb_ci = desk.marks.outageCi;
    const [old, recent, sameCi, own] = [
      { opened_at: "2025-01-01 00:00:00" },
      {},
      { opened_at: "2025-01-01 00:00:00", cmdb_ci },
      { cmdb_ci },
    ].map(add);
    assert.deepEqual(
      (await desk.ok("find_similar_incidents", { identifier: own })).data.records.map(({ number }) => number),
      [sameCi, recent, old],
    );
  });

  test("finds an outage's children, which share its CI and few words", async () => {
    const desk = await openDesk();
    const { data } = await desk.ok("find_similar_incidents", {
      identifier: desk.marks.outage,
      state: ["open"],
      limit: 20,
    });
    assert.deepEqual(
      desk.marks.outageChildren
        .map(desk.number)
        .filter((number) => !numbersOf(data.records).includes(number)),
      [],
    );
  });

  test("knows hosts, addresses and codes however they are pasted, and the error at the end of a long log", async () => {
    const desk = await openDesk();
    const routine = Array.from(
      { length: 120 },
      (_, index) => `2026-06-17 09:00:00 INFO worker-${index} took batch b${index}x7 from the queue`,
    );
    const frames = Array.from(
      { length: 30 },
      (_, index) => `  File "/app/m${index}.py", line 7, in step\n    value${index}x = helper${index}y(row)`,
    );
    const cases = [
      ["Disk full on fileserver.corp.example", "users say they get a timeout on fileserver.corp.example"],
      ["Cannot reach 10.20.30.40", "ping to 10.20.30.40 times out from the warehouse"],
      ["Backup failed ORA-01555", "ORA 01555"],
      [
        "Feed stops: SocketTimeoutException: Read timed out",
        [...routine, "java.net.SocketTimeoutException: Read timed out"].join("\n"),
      ],
      [
        "psycopg2.errors.DeadlockDetected: deadlock detected",
        [
          "Traceback (most recent call last):",
          ...frames,
          "psycopg2.errors.DeadlockDetected: deadlock detected",
        ].join("\n"),
      ],
    ];
    const alike = async (text) => (await desk.ok("find_similar_incidents", { text })).data.records;
    for (const [short_description, text] of cases) {
      const { number } = desk.sim.insert("incident", { short_description });
      assert.equal((await alike(text))[0]?.number, number, short_description);
    }
    desk.sim.insert("incident", { short_description: "Cannot open www.payroll.example" });
    assert.ok((await alike("www.quokka.example")).length === 0);
    const onCi = await alike(desk.nameOf("cmdb_ci", desk.marks.outageCi));
    assert.ok(onCi.length > 0 && onCi.every(({ cmdb_ci }) => cmdb_ci === desk.marks.outageCi));
  });

  test("matches across word forms and accents, and by the wordings in `also`", async () => {
    const desk = await openDesk({ behaviours: { textSearch: "unindexed" } });
    const add = (short_description) => desk.sim.insert("incident", { short_description }).number;
    const alike = async (given) => numbersOf((await desk.ok("find_similar_incidents", given)).data.records);
    const [english, portuguese] = [add("Turnstiles jammed"), add("Catraca com configurações travadas")];
    assert.deepEqual(await alike({ text: "turnstile jamming" }), [english]);
    assert.deepEqual(await alike({ text: "catraca configuracao travada" }), [portuguese]);
    assert.deepEqual(await alike({ text: "turnstile jamming", also: ["catraca travada"] }), [
      english,
      portuguese,
    ]);
  });

  test("the frame of a mail makes nothing alike, and hides nothing", async () => {
    const desk = await openDesk();
    const mail = (report) =>
      `received from: dana.voss@acme.example\n\nHello team,\n${report}\n\nKind regards\nDana Voss\nSenior Procurement Analyst\nHarbour Street 12\n\nThis email and its attachments are confidential and intended solely for the addressee.`;
    const add = (description) =>
      desk.sim.insert("incident", { short_description: "FW:", description }).number;
    add(mail("The plotter tears paper."));
    const wanted = add("turnstile jams");
    const { data } = await desk.ok("find_similar_incidents", { text: mail("The turnstile jams.") });
    assert.deepEqual(numbersOf(data.records), [wanted]);
  });

  test("while an outage is open, what was raised since ranks above a closer old match", async () => {
    const desk = await openDesk();
    const add = (short_description, opened_at, more) =>
      desk.sim.insert("incident", { short_description, opened_at, active: "true", state: "2", ...more });
    const text = "Turnstile badge reader rejects visitors";
    const old = add(text, "2026-05-01 10:00:00", { state: "7", active: "false" });
    const parent = add("Turnstile badge reader outage", "2026-06-17 15:00:00", { child_incidents: "1" });
    const since = add("Turnstile rejects my badge", "2026-06-17 16:00:00");
    const ranked = async () =>
      (await desk.ok("find_similar_incidents", { text })).data.records.map(({ number }) => number);
    assert.deepEqual((await ranked()).slice(0, 3).sort(), numbersOf([old, parent, since]));
    assert.equal((await ranked())[2], old.number);
    const { close_code } = desk.row(desk.marks.pastFix);
    desk.sim.update("incident", parent.sys_id, { state: "6", close_code, close_notes: "Restarted" });
    assert.equal((await ranked())[0], old.number);
  });

  test("falls back to LIKE when the index is empty or the search is dropped", async () => {
    for (const textSearch of ["unindexed", "dropped"]) {
      const desk = await openDesk({ behaviours: { textSearch }, incidentCount: 3000 });
      assert.deepEqual(
        numbersOf((await desk.ok("find_similar_incidents", { text: "ora-12516" })).data.records),
        [desk.number(desk.marks.pastFix)],
      );
    }
  });

  test("a search that hangs does not hold up a create", async () => {
    const desk = await openDesk({ settings: { TIMEOUT: 300 } });
    await desk.warm();
    desk.sim.addFault({ kind: "hang", match: { method: "GET" } });
    const { data } = await desk.ok("create_incident", { short_description: "VPN down" });
    assert.deepEqual(
      [data._similar, data._unrouted.suggested_group, desk.writes().length],
      [undefined, undefined, 1],
    );
  });
});
