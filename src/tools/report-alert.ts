import * as z from "zod";
import type { AlertOutcome } from "../features/alerts/alert.ts";
import { reportAlert } from "../features/alerts/report.ts";
import { label, lines, warningLines } from "../output/quoting.ts";
import { FLAG, output, TEXT, TEXT_OR_NULL, TEXTS } from "./outputs.ts";
import { dryRun, longText, name } from "./parameters.ts";
import { defineTool } from "./tool.ts";

const DONE: Record<AlertOutcome["action"], string> = {
  opened: "opened",
  noted: "given a note",
  reopened: "reopened",
  resolved: "resolved",
  none: "left as it is",
};

export const reportAlertTool = defineTool({
  name: "report_alert",
  title: "Report an alert",
  effect: "change",
  needs: "ALERTS",
  description:
    "Report that a monitoring alert fires or has cleared. Its key finds its incident, which is opened, noted, resolved or reopened as fits. Safe to repeat.",
  input: {
    key: longText().describe("The same for every report of this alert"),
    status: z.enum(["firing", "resolved"]).describe("`firing` or `resolved`"),
    short_description: longText().optional().describe("One-line summary"),
    description: longText().optional().describe("The details"),
    ci: name().optional().describe("Host or configuration item"),
    group: name().optional().describe("Assignment group"),
    priority: name().optional().describe("e.g. P2"),
    dry_run: dryRun,
  },
  output: output(
    { number: TEXT_OR_NULL, action: TEXT, warnings: TEXTS },
    { reason: TEXT, url: TEXT, _dry_run: FLAG },
  ),
  async run({ dry_run, ...alert }, call) {
    const outcome = (await reportAlert(call, alert, { isDryRun: dry_run })) as AlertOutcome;
    // Advice on the form's fields is of no use here, as this tool cannot set them.
    const warnings = call.warnings
      .list()
      .flatMap(({ code, message }) => (code === "form_rule" ? [] : message));
    return { ...outcome, _dry_run: dry_run || undefined, warnings };
  },
  render({ number, action, reason, url, warnings, _dry_run }) {
    const subject = number ? label(number) : action === "opened" && "An incident";
    const happened = subject
      ? `${subject} ${_dry_run ? "would be" : "was"} ${DONE[action]}.`
      : "Nothing to do.";
    return lines(
      [_dry_run && "Dry run, nothing was written.", happened, reason].filter(Boolean).join(" "),
      warningLines(warnings),
      url,
    );
  },
});
