// Looks for input that crashes a parser or makes it slow. With names as arguments, tries only those.
import fc from "fast-check";
import { feed, TARGETS } from "./fuzz-targets.ts";

const SECONDS_EACH = 30;

for (const name of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(TARGETS)) {
  const target = TARGETS[name];
  let [runs, slowest] = [0, 0];
  const property = fc.property(target.input, (text) => {
    const started = performance.now();
    feed(target, text);
    const ms = performance.now() - started;
    [runs, slowest] = [runs + 1, Math.max(slowest, ms)];
    if (ms > target.slowMs) throw new Error(`It took ${Math.round(ms)} ms.`);
  });
  const { failed, counterexample, errorInstance } = fc.check(property, {
    seed: 1,
    numRuns: 1e9,
    endOnFailure: true,
    interruptAfterTimeLimit: SECONDS_EACH * 1000,
  });
  if (failed) {
    const [text] = counterexample;
    const beginning = JSON.stringify(text.slice(0, 120));
    throw new Error(`${name}: ${text.length} characters from ${beginning}`, { cause: errorInstance });
  }
  console.log(`${name}: ${runs} inputs, no crash, the slowest ${Math.round(slowest)} ms`);
}
