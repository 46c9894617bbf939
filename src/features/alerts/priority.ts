import { matchChoices } from "../../instance/choices.ts";
import { fieldOf } from "../../instance/schema.ts";
import type { Reader } from "../../records/reader.ts";
import type { Alert } from "./alert.ts";

const PRIORITIES = new Map(
  Object.entries({
    P1: "critical fatal emergency disaster",
    P2: "high error major page",
    P3: "warning warn medium moderate average",
    P4: "minor low",
    P5: "info informational none",
  }).flatMap(([priority, words]) => words.split(" ").map((word) => [word, priority] as const)),
);

/** What monitoring means by a severity, whatever the instance's language. */
export function priorityBySeverity(severity = ""): string | undefined {
  const rank = /^(?:p|sev)?[ -]?([1-5])$/i.exec(severity)?.[1];
  return rank ? `P${rank}` : PRIORITIES.get(severity.toLowerCase());
}

/** The stored value, or 0 where the alert has none or the instance does not know it. */
export async function priorityOf({ metadata }: Reader, { priority = "", severity }: Alert): Promise<number> {
  const [match, other] = matchChoices(fieldOf(await metadata.schema(), "priority"), priority);
  const byLabel = other || /^p?[1-5]$/i.test(priority) ? 0 : Number(match?.value);
  return byLabel || Number((priorityBySeverity(priority) ?? priorityBySeverity(severity))?.slice(1)) || 0;
}
