// Refuses an update that would overwrite what someone else has done since the record was read.

import { SECOND } from "../../core/clock.ts";
import type { Reason } from "../../core/codes.ts";
import { Failure, orFailure } from "../../core/failure.ts";
import { abridged, quoted, unique } from "../../core/words.ts";
import { unredacted } from "../../policy/redaction.ts";
import { pick } from "../../records/present.ts";
import type { Row } from "../../servicenow/row.ts";
import { fromStoredTime, shown } from "../../servicenow/row.ts";
import type { Planned } from "../../tables/planned.ts";
import { holds, isNote, namesOf } from "../../tables/planned.ts";
import type { Change, Table } from "../../tables/table.ts";
import type { WriteContext } from "../context.ts";
import { changedMeanwhile } from "../problems.ts";
import type { SincePrepared } from "../write.ts";

/** The instance's clock may be a little behind the one by which a showing is timed. */
const CLOCK_SLACK = 10 * SECOND;
const MAX_VALUE = 2000;

function lastChangeOf({ values: { sys_updated_by: who, sys_updated_on: when } }: Row): string {
  return `${who ? ` by ${quoted(who)}` : ""}${when ? ` at ${when} UTC` : ""}`;
}

export function assertVersion({ tools }: Table, before: Row, expected: string | undefined) {
  if (expected === undefined) return;
  const version = unredacted(before).values.sys_mod_count;
  if (version === undefined)
    throw new Failure(
      "forbidden",
      "`sys_mod_count` cannot be read, so `expected_version` cannot be checked.",
    );
  if (version === expected.trim()) return;
  const { number, sys_mod_count: shown = "another" } = before.values;
  throw new Failure(
    "conflict",
    `${number} is at version ${shown}, not ${quoted(expected)}; it was last changed${lastChangeOf(before)}. Read it again with ${tools.read}, then decide.`,
  );
}

/** Gives the fields' present values, and notes that they have been shown, so that the next try goes through. */
async function presentValues({ shown: memory }: WriteContext, row: Row, fields: string[]): Promise<string> {
  const { number = row.id, caller_id: caller, description = "" } = row.values;
  const texts = fields.includes("description") ? [{ kind: "description" as const, text: description }] : [];
  await memory.remember([{ record: number, caller, fields: pick(row, fields), texts }]);
  const inFull = (name: string) => `"${abridged(JSON.stringify(shown(row, name)).slice(1, -1), MAX_VALUE)}"`;
  const values = fields.map((name) => `\`${name}\` is now ${shown(row, name) ? inFull(name) : "empty"}`);
  return `${values.join(", ") || "It is no longer open"}; it was last changed${lastChangeOf(row)}.`;
}

const reasonsFor = (row: Row, fields: string[]): Reason[] | undefined =>
  fields.length > 0
    ? fields.map((field) => ({ code: "changed", field, stored: abridged(shown(row, field), MAX_VALUE) }))
    : undefined;

const replacesValue = (row: Row, planned: Planned) =>
  !isNote(planned) && !planned.edit && !holds(row, planned);

/** Compares the fields that a write replaces with what this identity was last shown of them. */
export async function assertAsShown(context: WriteContext, { plan, before }: Change) {
  const replacing = namesOf(
    plan.filter((planned) => replacesValue(before, planned) && planned.field.name in before.values),
  );
  if (replacing.length === 0) return;
  const memory = await context.recall();
  const updatedAt = fromStoredTime(unredacted(before).values.sys_updated_on);
  const hasChanged = (name: string) => {
    const values = [before.values[name], before.labels[name]].filter((value) => value !== undefined);
    const shownAt = memory.shownOtherThan(before.values.number ?? before.id, name, values);
    return shownAt !== undefined && !(updatedAt < shownAt - CLOCK_SLACK);
  };
  // A colleague who has made the same move first, such as resolving, has filled in the fields that go with it.
  const isRaced =
    plan.some((planned) => planned.field.name === "state" && holds(before, planned)) && hasChanged("state");
  const changed = replacing.filter((name) => hasChanged(name) || (isRaced && before.values[name]));
  if (changed.length === 0) return;
  const values = await presentValues(context, before, [...(isRaced ? ["state"] : []), ...changed]);
  throw new Failure(
    "conflict",
    `${before.values.number} has changed since you were shown it: ${values} Tell the person, and call again only if they still want to overwrite that.`,
    { reasons: reasonsFor(before, changed) },
  );
}

/** Calls that one person makes side by side wait for each other's lock, and neither is a colleague's change. */
async function isOwnChange({ metadata, requester }: WriteContext, row: Row): Promise<boolean> {
  if (requester.principal !== undefined) return false;
  const me = await orFailure(metadata.instance.identity());
  return (
    !(me instanceof Failure) && me !== undefined && me.userName === unredacted(row).values.sys_updated_by
  );
}

/** Compares the record as it was when the call began with the record as it is just before the write is sent. */
export async function assertUndisturbed(
  context: WriteContext,
  table: Table,
  { plan, before: now }: Change,
  { seen, earlier, isLate }: SincePrepared & { seen: Row },
) {
  const isPassedOn = (name: string) => earlier.some(({ row }) => row.values[name] === now.values[name]);
  const overwritten = plan.filter((planned) => {
    const { name } = planned.field;
    return replacesValue(now, planned) && seen.values[name] !== now.values[name] && !isPassedOn(name);
  });
  const hasEnded = table.isOpen(context, seen) && !table.isOpen(context, now) && !isPassedOn("state");
  const changed = unique([...context.policy.visible(hasEnded ? ["state"] : []), ...namesOf(overwritten)]);
  if ((!hasEnded && changed.length === 0) || (!isLate && (await isOwnChange(context, now)))) return;
  throw changedMeanwhile(await presentValues(context, now, changed), reasonsFor(now, changed));
}
