import type { Runtime } from "../app/runtime.ts";
import { invalid } from "../core/failure.ts";
import { isHealthy } from "../features/doctor/diagnosis.ts";
import { printToStderr } from "../output/terminal.ts";
import { servesRequester } from "../policy/tools.ts";
import { examine } from "./doctor/examine.ts";
import { printExamination, printWriteTest } from "./doctor/print.ts";
import { reportOf, saveReport } from "./doctor/report.ts";
import { writeTest } from "./doctor/write-test.ts";

export interface DoctorFlags {
  json?: true;
  report?: string;
  writeTest?: true;
  yes?: true;
}

export async function doctor(runtime: Runtime, flags: DoctorFlags) {
  if (flags.writeTest && servesRequester(runtime.environment.surface))
    throw invalid(
      "--write-test tries an agent's writes, and so does not run with SERVICENOW_MODE=requester.",
    );
  const examination = await examine(runtime);
  const { findings, call } = examination;
  if (!isHealthy(findings)) process.exitCode = 1;
  const observations = flags.writeTest && call && (await writeTest(call, Boolean(flags.yes)));
  if (observations) printWriteTest(examination, observations, Boolean(flags.json));
  else printExamination(examination, runtime.environment, Boolean(flags.json));
  // Last, so that a file that cannot be written costs none of the findings.
  if (flags.report === undefined) return;
  await saveReport(flags.report, await reportOf(examination, observations));
  printToStderr(`The report is in ${flags.report}.`);
}
