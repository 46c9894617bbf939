import assert from "node:assert/strict";
import { test } from "node:test";
import { serveInstance } from "../support/company.ts";
import { connectAs, startReplica } from "../support/team.ts";
import { copiesOf } from "./arrange.ts";

const tokenOf = (name) => `the-long-token-of-${name}`;

test("on a shared account, a colleague's same words are stored, and one's own are a repeat", async (t) => {
  const { sim, base, ways } = await serveInstance(t);
  const HTTP_TOKENS = ["ana", "bo"].map((name) => `${name}:${tokenOf(name)}`).join(",");
  const { url } = await startReplica(t, { ...base, ...ways.bearer, HTTP_TOKENS });
  const identifier = sim.landmarks.catchUp;
  for (const name of ["ana", "bo", "ana", "bo"]) {
    const { ok } = await connectAs(t, url, tokenOf(name));
    await ok("add_incident_comment", { identifier, field: "work_notes", text: "Seen" });
    await ok("add_attachment", { identifier, file_name: "seen.txt", text: "Seen" });
  }
  const files = sim.rows("sys_attachment").filter(({ file_name }) => file_name === "seen.txt");
  assert.deepEqual([copiesOf(sim, identifier, "Seen"), files.length], [2, 2]);
});
