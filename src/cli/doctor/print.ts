import { type Environment, realVariables } from "../../app/environment.ts";
import { PREFIX } from "../../config/schema.ts";
import { isSet } from "../../config/settings.ts";
import { PRODUCT } from "../../core/product.ts";
import type { TriedAssumption } from "../../features/doctor/assumptions.ts";
import { isHealthy, statusesOf } from "../../features/doctor/diagnosis.ts";
import { NOT_TRIED, type Observation } from "../../features/doctor/write-trial.ts";
import { oneLine } from "../../output/quoting.ts";
import { print } from "../../output/terminal.ts";
import type { Examination } from "./examine.ts";

const MARKS = { ok: "ok  ", warn: "warn", fail: "FAIL", skipped: "skip" };

/** Names only: even a value that is no secret may be one that should not be pasted into a bug report. */
function sources({ file, ignored = [] }: Environment): Record<string, string> {
  const inFile = Object.entries(file?.variables ?? {}).filter(
    ([name, value]) => name.startsWith(PREFIX) && isSet(value),
  );
  return Object.fromEntries([
    ...inFile.map(([name]) => [name, file?.path]),
    ...Object.keys(realVariables())
      .filter((name) => !ignored.includes(name))
      .map((name) => [name, "the environment"]),
  ]);
}

function observationLine({ behaviour, observed, assumed }: Observation): string {
  if (observed === NOT_TRIED) return `not tried   ${behaviour}`;
  return observed === assumed
    ? `as assumed  ${behaviour}: ${observed}`
    : `DIFFERS     ${behaviour}: ${observed} (assumed: ${assumed})`;
}

function assumptionLine({ id, assumption, verdict, detail }: TriedAssumption): string {
  const line = `${verdict.replaceAll("_", " ").padEnd(15)} ${id.padEnd(22)} ${assumption}`;
  return detail ? `${line}\n${" ".repeat(39)}${detail}` : line;
}

export function printExamination(
  { findings, assumptions }: Examination,
  environment: Environment,
  asJson: boolean,
) {
  const settings = sources(environment);
  if (asJson) {
    print(JSON.stringify({ ok: isHealthy(findings), settings, checks: findings, assumptions }, null, 2));
    return;
  }
  for (const [name, source] of Object.entries(settings)) print(`${name} is from ${source}`);
  for (const { check, status, detail, fix } of findings) {
    print(
      `${MARKS[status]}  ${check.padEnd(12)} ${oneLine(detail)}${fix ? `\n${" ".repeat(19)}${oneLine(fix)}` : ""}`,
    );
  }
  if (assumptions.length === 0) return;
  print("\nWhat is assumed of the instance (docs/assumptions.md says what follows if one fails):");
  for (const tried of assumptions) print(assumptionLine(tried));
}

/** Holds no address, name, secret or incident text. */
export function printWriteTest(
  { findings, assumptions }: Examination,
  observations: Observation[],
  asJson: boolean,
) {
  const { name, version } = PRODUCT;
  const node = process.version;
  if (asJson) {
    const checks = statusesOf(findings);
    print(JSON.stringify({ version, node, checks, assumptions, observations }, null, 2));
    return;
  }
  print(`${name} ${version} on Node ${node}`);
  print(findings.map(({ check, status }) => `${check} ${status}`).join(", "));
  for (const tried of assumptions) print(assumptionLine(tried));
  for (const observation of observations) print(observationLine(observation));
}
