// A model that meets a warning on ordinary calls learns to skip them all.
import assert from "node:assert/strict";
import { test } from "node:test";
import { recordScenariosOn } from "./scenario.ts";

const calls = recordScenariosOn("itil");
await import("./service-desk.test.ts");
await import("./on-call.test.ts");
await import("./major-incident.test.ts");
await import("./desk-lead.test.ts");
await import("./own-day-and-words.test.ts");
await import("./tool-approver.test.ts");
await import("./many-at-once.test.ts");
await import("./my-tickets.test.ts");
await import("./around-the-incident.test.ts");
await import("./triage.test.ts");

const warningsOf = ({ data = {}, text }) => {
  const listed = [data, ...(data.results ?? [])].flatMap((part) => part._warnings ?? part.warnings ?? []);
  return listed.length > 0 ? listed : (text.match(/\bWarning: .*/g) ?? []);
};

test("under 5% of the successful calls of everyday requests carry a warning", (context) => {
  const warned = calls.filter((call) => warningsOf(call).length > 0);
  const share = `${warned.length} of ${calls.length} successful calls carry a warning`;
  context.diagnostic(share);
  for (const call of warned)
    context.diagnostic(`${call.title} (${call.tool}): ${warningsOf(call).join(" ")}`);
  assert.ok(calls.length > 40, share);
  assert.ok(warned.length / calls.length < 0.05, share);
});
