// npm run bench:faults -- [--writes 1000] [--seed 1] [--program path/to/cli.js]
import { resolve } from "node:path";
import { parseArgs } from "node:util";
import { faultRun } from "./fault-run.ts";

const { values } = parseArgs({
  options: {
    writes: { type: "string", default: "1000" },
    seed: { type: "string", default: "1" },
    program: { type: "string" },
  },
});
const [writes, firstSeed] = [Number(values.writes), Number(values.seed)];
if (!Number.isInteger(writes) || writes < 1 || !Number.isInteger(firstSeed))
  throw new Error("--writes takes a whole number above 0, and --seed a whole number.");
const program = values.program && resolve(values.program);

// The runs overlap, as each spends much of its time waiting for timeouts.
const runs = await Promise.all(
  ["honoured", "ignored", "refused"].map(async (clientSysId, place) => {
    const seed = firstSeed + place;
    return [`seed ${seed}, sys_id ${clientSysId}`, await faultRun({ writes, seed, clientSysId, program })];
  }),
);
console.table(Object.fromEntries(runs.map(([name, { killsByPoint, ...counts }]) => [name, counts])));
console.table(Object.fromEntries(runs.map(([name, { killsByPoint }]) => [name, killsByPoint])));
if (
  runs.some(
    ([, run]) => run.unsettled + run.falseSuccesses + run.duplicates + run.losses + run.overwrittenEdits > 0,
  )
)
  process.exitCode = 1;
