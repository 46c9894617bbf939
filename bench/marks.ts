// With names as arguments, runs only those parts.
import { cpus } from "node:os";
import { attachments, attachmentsAgainstRelease } from "./attachments.ts";
import { batches } from "./batches.ts";
import { exportMemory } from "./export.ts";
import { growth, recurring, soak } from "./growth.ts";
import { masking } from "./masking.ts";
import { routing } from "./routing.ts";
import { similar } from "./similar.ts";
import { againstBaseline, roundTrips, tokens } from "./speed.ts";
import { fairness, httpCost } from "./team.ts";

const PARTS = {
  baseline: againstBaseline,
  trips: roundTrips,
  http: httpCost,
  fairness,
  tokens,
  batches,
  growth,
  attachments,
  "attachments-release": attachmentsAgainstRelease,
  export: exportMemory,
  soak,
  similar,
  routing,
  recurring,
  masking,
};
const chosen = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(PARTS);
const unknown = chosen.find((name) => !Object.hasOwn(PARTS, name));
if (unknown)
  throw new Error(`There is no part "${unknown}"; the parts are ${Object.keys(PARTS).join(", ")}.`);

console.log(
  `Node ${process.version}, ${cpus().length} × ${cpus()[0].model}\n\n| Measure | Figure | Mark | |\n| --- | --- | --- | --- |`,
);
for (const name of chosen) {
  for (const { measure, figure, mark, met } of await PARTS[name]())
    console.log(`| ${measure} | ${figure} | ${mark} | ${met ? "" : "MISSED"} |`);
}
