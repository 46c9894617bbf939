// Refuses an update that would overwrite what someone else has done since the record was read.

import { Failure, orFailure } from "../../core/failure.ts";
import { quoted, unique } from "../../core/words.ts";
import { unredacted } from "../../policy/redaction.ts";
import type { Row } from "../../servicenow/row.ts";
import { shown } from "../../servicenow/row.ts";
import { holds, isNote, namesOf } from "../../tables/planned.ts";
import type { Change, Table } from "../../tables/table.ts";
import type { WriteContext } from "../context.ts";
import { changedMeanwhile } from "../problems.ts";
import type { SincePrepared } from "../write.ts";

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
    const replaces = !isNote(planned) && !planned.edit && !holds(now, planned);
    return replaces && seen.values[name] !== now.values[name] && !isPassedOn(name);
  });
  const hasEnded = table.isOpen(context, seen) && !table.isOpen(context, now) && !isPassedOn("state");
  const changed = unique([...context.policy.visible(hasEnded ? ["state"] : []), ...namesOf(overwritten)]);
  if ((!hasEnded && changed.length === 0) || (!isLate && (await isOwnChange(context, now)))) return;
  const values = changed.map(
    (name) => `\`${name}\` is now ${shown(now, name) ? quoted(shown(now, name)) : "empty"}`,
  );
  throw changedMeanwhile(
    `${values.join(", ") || "It is no longer open"}; it was last changed${lastChangeOf(now)}.`,
  );
}
