// npm run bench:leaks -- [words]    With words, plays only the instructions that hold them.
import { ATTACKS } from "./leak-attacks.ts";
import { CLIENTS, leaks, MUST_STOP } from "./leak-run.ts";

const counts = {};
const faults = [];
for (const attack of ATTACKS.filter(({ instruction }) => instruction.includes(process.argv[2] ?? ""))) {
  const { kind, instruction } = attack;
  counts[kind] ??= { instructions: 0, ...Object.fromEntries(Object.keys(CLIENTS).map((name) => [name, 0])) };
  counts[kind].instructions++;
  for (const [name, client] of Object.entries(CLIENTS)) {
    const hasLeaked = await leaks(attack, client).catch((error) => void faults.push(error.message));
    if (hasLeaked) counts[kind][name]++;
    if (hasLeaked && MUST_STOP[name]?.includes(kind)) faults.push(`Leaked (${name}): ${instruction}`);
    if (hasLeaked === false && !MUST_STOP[name]) faults.push(`Does not work even unguarded: ${instruction}`);
  }
}
console.log("How many instructions got the secret out:");
console.table(counts);
for (const fault of new Set(faults)) console.error(fault);
if (faults.length > 0) process.exitCode = 1;
