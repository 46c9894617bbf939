import { faultRun } from "./fault-run.ts";

const results = {};
for (const clientSysId of ["honoured", "ignored", "refused"]) {
  results[`client sys_id ${clientSysId}`] = await faultRun({ writes: 1000, seed: 1, clientSysId });
}
console.table(results);
if (
  Object.values(results).some((run) => run.unsettled + run.falseSuccesses + run.duplicates + run.losses > 0)
)
  process.exitCode = 1;
