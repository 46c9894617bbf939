import { readFile, stat, writeFile } from "node:fs/promises";
import { expandPath } from "../../config/parsers.ts";
import { invalid } from "../../core/failure.ts";
import { PRODUCT } from "../../core/product.ts";
import { statusesOf } from "../../features/doctor/diagnosis.ts";
import { instanceRelease } from "../../features/doctor/release.ts";
import type { Observation } from "../../features/doctor/write-trial.ts";
import type { Examination } from "./examine.ts";

const FORMAT = "servicenow-mcp-doctor-report";
const FORMAT_VERSION = 1;

/** Fit for a public issue: each part is made of fixed words, and none copies a value from the instance. */
export async function reportOf(
  { findings, assumptions, answers, call }: Examination,
  observations?: Observation[],
) {
  return {
    format: FORMAT,
    format_version: FORMAT_VERSION,
    product: { version: PRODUCT.version, node: process.version, platform: process.platform },
    instance: { release: call ? await instanceRelease(call) : null },
    checks: statusesOf(findings),
    assumptions,
    observations,
    answers: answers.shapes(),
  };
}

async function holdsSomethingElse(path: string): Promise<boolean> {
  const found = await stat(path).catch(() => undefined);
  if (!found?.isFile() || found.size === 0) return false;
  return !(await readFile(path, "utf8")).startsWith(`{\n  "format": "${FORMAT}"`);
}

/** Replaces an earlier report, and no other file: a slip such as `--report .env` must lose nothing. */
export async function saveReport(typed: string, report: Awaited<ReturnType<typeof reportOf>>) {
  const path = expandPath(typed);
  const refusal = (why: string) =>
    invalid(`The report cannot be written to ${JSON.stringify(path)} (${why}). Give --report another path.`);
  const explain = ({ code = "unknown error" }: NodeJS.ErrnoException): never => {
    throw refusal(code === "ENOENT" ? "no such folder" : code === "EISDIR" ? "it is a folder" : code);
  };
  if (await holdsSomethingElse(path).catch(explain)) throw refusal("it exists, and is no earlier report");
  await writeFile(path, `${JSON.stringify(report, null, 2)}\n`).catch(explain);
}
