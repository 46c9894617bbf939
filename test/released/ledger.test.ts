// The files here are what 13384e5 left after three writes that got no answer. They are never updated.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { openDesk } from "../support/desk.ts";
import { tempFolder } from "../support/files.ts";

const FILES = {
  "write-780bd514089927cbf91918d1df80edd642b90c7353e3ea22f99afa4640a45127.json":
    '{"version":1,"expires":1781818200000,"value":{"sentId":"3430af401685d51b922ed1f2f6836406","since":1781717390000,"write":"b3df944aa9eafda12cef085a9a6d56e5e7b6f1fddb747aa36234f4cb45e666b6","principal":"055539df4a0b804c58caf46c0cd2941af10d64c1395ddd8e50b5f55d945841e6","state":"unknown","call":"b434ad15-f8b7-4b49-864d-4a451d1f776f","settlesAt":1781717520000,"expiresAt":1781731800000}}',
  "write-dca3c496f45813cfced098e76602ac171ea96bfce26fa9c78149a04dab3d2b65.json":
    '{"version":1,"expires":1781818200000,"value":{"copies":0,"state":"unknown","call":"a47a5a74-f52b-4254-bf59-75e8c9593128","settlesAt":1781717520000,"expiresAt":1781731800000}}',
  "write-fe26cade905ec9581004f76ad8f690446a5858d037cebdd44b3c37fcec993f58.json":
    '{"version":1,"expires":1781818200000,"value":{"write":"97490d65bac4525552c5878246c9fd5ecbef968ac24656f38663e1d4fde13fbf","version":"0","copies":0,"state":"unknown","call":"da9bf1cf-47a0-478d-85fa-6d56ace38c66","settlesAt":1781717520000,"expiresAt":1781731800000}}',
};
const identifier = "a".repeat(32);
const CALLS = [
  ["create_incident", { short_description: "Printer jam" }],
  ["add_incident_comment", { identifier, field: "comments", text: "On it" }],
  ["add_attachment", { identifier, file_name: "a.txt", text: "log" }],
];

test("a released ledger entry stops a duplicate, both before and after its write lands", async () => {
  const STATE_DIR = tempFolder();
  for (const [name, content] of Object.entries(FILES)) writeFileSync(join(STATE_DIR, name), content);
  const desk = await openDesk({ settings: { STATE_DIR }, incidentCount: 0 });
  const { sim } = desk;
  sim.insert("incident", { sys_id: identifier, short_description: "Old" });
  for (const call of CALLS) await desk.fails("outcome_unknown", ...call);

  sim.insert("incident", { sys_id: "3430af401685d51b922ed1f2f6836406", short_description: "Printer jam" });
  sim.addJournal(identifier, { field: "comments", text: "On it", userName: sim.account.username });
  sim.attach(identifier, { name: "a.txt", contentType: "text/plain", bytes: Buffer.from("log") });
  desk.clock.advance(3_600_000);
  for (const call of CALLS) assert.equal((await desk.ok(...call)).data._replayed, true, call[0]);
  assert.deepEqual(desk.writes(), []);
});
