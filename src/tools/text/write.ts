import type { Brief, FieldChange, Incident, Preview } from "../../core/results.ts";
import { listed, shorten } from "../../core/words.ts";
import { fieldOf } from "../../instance/schema.ts";
import { inQuotes, label, lines, oneLine, warningLines } from "../../output/quoting.ts";
import { briefText, type View, valueText, zoneLine } from "../../output/values.ts";
import { didNotTake } from "../../tables/planned.ts";
import { storedText, versionText } from "./incident.ts";

const MAX_ECHO = 200;
/** An old value is gone from the instance, so it is given whole, for the write to be undone. */
const MAX_OLD_VALUE = 20_000;

export function changeText(view: View, change: FieldChange, isNew: boolean): string {
  const { field, status, from, to } = change;
  const side = (value: string, valueLabel: string | undefined, length = MAX_ECHO) =>
    value || valueLabel ? valueText(view, field, shorten(value, length), valueLabel) : "(empty)";
  if (fieldOf(view.schema, field).kind === "journal") {
    return `${field}: ${{ planned: "would add", unchanged: "already holds" }[status as string] ?? "added"} ${inQuotes(shorten(to, MAX_ECHO))}`;
  }
  if (status === "unchanged") return `${field}: already ${side(to, change.to_label)}`;
  return `${field}: ${isNew ? "" : `${side(from, change.from_label, MAX_OLD_VALUE)} → `}${side(to, change.to_label)}`;
}

export const approvalLine = ({ _needs_approval }: Preview) =>
  _needs_approval && "A person would be asked to approve it.";

export const numbersOf = (briefs: Brief[]) =>
  listed(
    briefs.map(({ number }) => label(number)),
    50,
  );

function headline(incident: Incident, verb: string): string {
  const number = label(storedText(incident, "number"));
  const changes = incident._changes ?? [];
  if (incident._replayed && changes.some(didNotTake))
    return `An earlier call ${verb} ${number}, but it is not as asked now. Nothing was written now.`;
  if (incident._replayed)
    return `Already done: ${number} was ${verb} by an earlier call. Nothing was written now.`;
  if (incident._blockers)
    return `Dry run, nothing was written. The real call would be refused. Otherwise ${number || "an incident"} would be ${verb} with:`;
  if (incident._dry_run)
    return `Dry run, nothing was written. ${number || "An incident"} would be ${verb} with:`;
  if (changes.some(didNotTake)) return `${number} was ${verb}, but not as asked.`;
  return changes.every(({ status }) => status === "unchanged")
    ? `${number} was already as asked.`
    : `${number} ${verb}.`;
}

export function writeText(
  incident: Incident,
  view: View,
  verb: "created" | "updated" | "resolved" | "approved" | "rejected",
): string {
  const isNew = verb === "created";
  const changes = incident._changes ?? [];
  const taken = changes.filter((change) => !didNotTake(change));
  const automatic = taken
    .filter((change) => change.automatic)
    .map((change) => changeText(view, change, isNew));
  const isStateMissed = changes.some((change) => change.field === "state" && didNotTake(change));
  const [first, ...rest] = incident._warnings;
  // A field that did not take, or an incident that has ended, puts its warning first in the list.
  const leads = !incident._dry_run && (changes.some(didNotTake) || incident._ended) && first;
  const hasTime = changes.some(({ field }) => fieldOf(view.schema, field).kind === "time");
  return lines(
    leads && oneLine(first),
    headline(incident, verb === "resolved" && isStateMissed ? "updated" : verb),
    ...taken.filter((change) => !change.automatic).map((change) => `- ${changeText(view, change, isNew)}`),
    automatic.length > 0 &&
      `${incident._dry_run ? "A stock instance would also set" : "Set by the instance"}: ${automatic.join("; ")}.`,
    warningLines(leads ? rest : incident._warnings),
    incident._audience &&
      (incident._dry_run ||
        changes.some(({ field }) => ["journal", "list"].includes(fieldOf(view.schema, field).kind))) &&
      `Seen by ${oneLine(incident._audience)}.`,
    approvalLine(incident),
    incident._unrouted &&
      `It is in nobody's queue: it has no group or assignee.${incident._unrouted.suggested_group ? ` Similar incidents were solved by ${label(incident._unrouted.suggested_group)}.` : ""} update_incident sets \`group\`.`,
    incident._children && `Children: ${numbersOf(incident._children)}.`,
    incident._similar &&
      lines(
        "Open incidents that look alike (link_incidents can join them):",
        ...incident._similar.map((brief) => `- ${briefText(brief)}`),
      ),
    [versionText(incident), hasTime && zoneLine(view), incident._url].filter(Boolean).join(" "),
  );
}
