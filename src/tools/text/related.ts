import type { Incident } from "../../core/results.ts";
import type { Dependency, Impact, Outage, TaskBrief } from "../../core/task-results.ts";
import { type Change, RECENT_DAYS } from "../../features/directory/changes.ts";
import type { RelatedParts } from "../../features/directory/related.ts";
import { SHIFT_DAYS } from "../../features/directory/shifts.ts";
import { inQuotes, label, lines, paragraphs } from "../../output/quoting.ts";
import { briefText, localTime, type View } from "../../output/values.ts";

const joined = (...parts: (string | false | undefined)[]) => parts.filter(Boolean).join(", ");

/** Nothing for a part that was not asked for, and never "none" for one that could not be read. */
function list<T>(title: string, items: T[] | null | undefined, text: (item: T) => string, indent = "") {
  if (items === undefined) return undefined;
  if (!items?.length) return `${indent}${title}: ${items ? "none recorded" : "unreadable"}.`;
  return lines(`${indent}${title}:`, ...items.map((item) => `${indent}- ${text(item)}`));
}

const taskText = ({ assignment_group: group, assigned_to: person, stage, ...brief }: TaskBrief) =>
  joined(briefText(brief), stage && `stage ${label(stage)}`, group && label(group), person && label(person));

function outageText(view: View, { ci, type, begin, end, short_description, task }: Outage): string {
  const noEnd = end === undefined ? "end unreadable" : "no end entered";
  return joined(
    ci && label(ci),
    type && label(type),
    begin && `from ${localTime(view, begin)}`,
    end ? `to ${localTime(view, end)}` : noEnd,
    short_description && inQuotes(short_description),
    task && label(task),
  );
}

function impactText(view: View, { cis, services, outages, major_incident_state: major }: Impact): string {
  const names = (items: string[] | null) =>
    items ? items.map(label).join("; ") || "none recorded" : "unreadable";
  const noMajorState = major === null ? "unknown, as the field is absent or withheld" : "not proposed";
  return lines(
    `Affected CIs: ${names(cis)}.`,
    `Affected services: ${names(services)}.`,
    list("Outages", outages, (outage) => outageText(view, outage)),
    `Major incident: ${major ? label(major) : noMajorState}.`,
  );
}

/** The records around an incident or another task. */
export const taskRelationsText = (view: View, { _parent, _tasks, _impact }: Incident) =>
  paragraphs(
    lines(_parent && `Parent: ${taskText(_parent)}`, list("Tasks", _tasks, taskText)),
    _impact && impactText(view, _impact),
  );

const changeText = (view: View, change: Change) =>
  joined(
    briefText(change),
    change.close_code && label(change.close_code),
    change.start ? `from ${localTime(view, change.start)}` : "no start date",
    change.end && `to ${localTime(view, change.end)}`,
  );

/** The default relation, "Depends on::Used by", is omitted, as the heading already says it. */
const dependencyText = ({ name, via, relation }: Dependency) =>
  joined(
    label(name),
    via && `via ${label(via)}`,
    relation && relation !== "Depends on::Used by" && label(relation),
  );

/** Unlike `?.`, this keeps null, which means unreadable, apart from undefined, which means not asked for. */
const sideOf = <Part extends object, Side extends keyof Part>(part: Part | null | undefined, side: Side) =>
  part === null ? null : part?.[side];

/** The records around a CI or user, indented under it. */
export function referenceRelationsText(
  view: View,
  { changes, dependencies, outages, open_incidents, devices, shifts }: RelatedParts,
): string {
  const part = <T>(title: string, items: T[] | null | undefined, text: (item: T) => string) =>
    list(title, items, text, "  ");
  const change = (item: Change) => changeText(view, item);
  return lines(
    part(`changes that name it, open or in the last ${RECENT_DAYS} days`, sideOf(changes, "recent"), change),
    part("upcoming changes", sideOf(changes, "upcoming"), change),
    part("outages of it or two levels beneath, latest first", outages, (outage) => outageText(view, outage)),
    part("open incidents on it or two levels beneath", open_incidents, ({ ci, priority, ...brief }) =>
      joined(briefText(brief), priority && label(priority), label(ci)),
    ),
    part("what depends on it, two levels", sideOf(dependencies, "used_by"), dependencyText),
    part("what it depends on, two levels", sideOf(dependencies, "depends_on"), dependencyText),
    part(`on-call shifts, now and in the next ${SHIFT_DAYS} days`, shifts, ({ group, start, end }) =>
      joined(
        label(group),
        `from ${localTime(view, start)}`,
        end ? `to ${localTime(view, end)}` : "past those days",
      ),
    ),
    part("devices", devices, (device) =>
      joined(...[device.name, device.class, device.asset_tag].map((text) => text && label(text))),
    ),
  );
}
