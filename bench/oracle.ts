// Usage: npm run bench:oracle -- [--questions 20000] [--seed 1] [--processes 1] [--tool list_incidents]
import { fork } from "node:child_process";
import { once } from "node:events";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { QUESTIONS_PER_INSTANCE, runOracle } from "../test/oracle/run.ts";

const { values } = parseArgs({
  options: {
    questions: { type: "string", default: "20000" },
    seed: { type: "string", default: "1" },
    processes: { type: "string", default: "1" },
    tool: { type: "string", multiple: true },
  },
});
const [questions, seed, processes] = [values.questions, values.seed, values.processes].map(Number);
if (![questions, seed, processes].every((number) => Number.isInteger(number) && number > 0))
  throw new Error("--questions, --seed and --processes each take a whole number above 0.");

/** Whole instances go to each process, so that a split run asks the very questions of an unsplit one. */
function runSplit() {
  const instances = Math.ceil(questions / QUESTIONS_PER_INSTANCE / processes);
  const share = instances * QUESTIONS_PER_INSTANCE;
  const parts = Array.from({ length: Math.ceil(questions / share) }, async (_, index) => {
    const child = fork(fileURLToPath(import.meta.url), [
      `--seed=${seed + index * instances}`,
      `--questions=${Math.min(share, questions - index * share)}`,
      ...(values.tool ?? []).map((tool) => `--tool=${tool}`),
    ]);
    const [result] = await Promise.race([once(child, "message"), once(child, "close")]);
    if (!result?.counts) throw new Error("A part of the run ended without a result.");
    return result;
  });
  return Promise.all(parts);
}

function summed(tallies) {
  const sums = {};
  for (const [name, count] of tallies.flatMap(Object.entries)) sums[name] = (sums[name] ?? 0) + count;
  return sums;
}

const started = performance.now();
const results = processes > 1 ? await runSplit() : [await runOracle({ questions, seed, tools: values.tool })];
if (process.send) process.send(results[0], () => process.disconnect());
else {
  const failures = results.flatMap((result) => result.failures);
  for (const failure of failures) console.log(JSON.stringify(failure));
  console.table(Object.fromEntries(Object.entries(summed(results.map(({ reasons }) => reasons))).sort()));
  console.table(summed(results.map(({ counts }) => counts)));
  const last = seed + Math.ceil(questions / QUESTIONS_PER_INSTANCE) - 1;
  console.log(`Seeds ${seed} to ${last}, in ${Math.round((performance.now() - started) / 1000)} s.`);
  if (failures.length > 0) process.exitCode = 1;
}
