import { loadRun } from "./load-run.ts";

const cleanUps = [];
try {
  const result = await loadRun(
    { after: (cleanUp) => cleanUps.push(cleanUp) },
    { people: 200, rounds: 12, latencyMs: 20, pauseMs: Number(process.argv[2] ?? 5000) },
  );
  console.log(result);
  if (result.unsettled + result.wrongPerson + result.duplicates + result.losses > 0) process.exitCode = 1;
} finally {
  for (const cleanUp of cleanUps.reverse()) await cleanUp();
}
