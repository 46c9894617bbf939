import { TIMED_FIELDS, type TimedField, type TimeInState, type TimeSpent } from "../../core/task-results.ts";
import { label, lines } from "../../output/quoting.ts";
import { localTime, spanText, type View } from "../../output/values.ts";

const WORDS: Record<TimedField, { title: string; empty: string; gap: string }> = {
  state: { title: "State", empty: "(empty)", gap: "not recorded" },
  assignment_group: { title: "Group", empty: "no group", gap: "no group or not recorded" },
  assigned_to: { title: "Assignee", empty: "nobody", gap: "nobody or not recorded" },
};
const UNTIL = { resolved: "its resolution", closed: "its closing", now: "now" };
/** An instance starts its rows a moment after the change, which is no gap worth a mention. */
const SMALLEST_GAP_SECONDS = 60;

function spentText(field: TimedField, spent: TimeSpent | null, whole: number): string {
  const { title, empty, gap } = WORDS[field];
  if (!spent) return `- ${title}: unknown, as nothing was recorded`;
  const amount = (seconds: number) =>
    `${spanText(seconds)}${whole > 0 ? ` (${Math.round((100 * seconds) / whole)}%)` : ""}`;
  const parts = spent.totals.map(
    ({ label: name, seconds, visits }) =>
      `${name ? label(name) : empty} ${amount(seconds)}${visits > 1 ? ` in ${visits} visits` : ""}`,
  );
  if (spent.unrecorded_seconds >= SMALLEST_GAP_SECONDS || parts.length === 0)
    parts.push(`${gap} ${amount(spent.unrecorded_seconds)}`);
  return `- ${title}: ${parts.join("; ")}`;
}

export const timeInStateText = (view: View, time: TimeInState) =>
  lines(
    `Where the time went (${spanText(time.seconds)} of clock time, from ${localTime(view, time.from)} to ${UNTIL[time.until]}):`,
    ...TIMED_FIELDS.map((field) => time[field] !== undefined && spentText(field, time[field], time.seconds)),
  );
