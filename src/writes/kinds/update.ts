import DataLoader from "dataloader";
import { Failure, invalid, orFailure, startInBackground } from "../../core/failure.ts";
import { unique } from "../../core/words.ts";
import { isJournalField } from "../../instance/stock.ts";
import type { Identifier } from "../../records/input/identifier.ts";
import { BLANK_ROW } from "../../servicenow/row.ts";
import { lossBlockers } from "../../tables/losses.ts";
import type { Fields, Planned } from "../../tables/planned.ts";
import type { Draft, Table } from "../../tables/table.ts";
import { withBlockers } from "../blocked.ts";
import type { WriteContext } from "../context.ts";
import { withOwnWarnings } from "../context.ts";
import { wasWrittenSince } from "../idempotency/locks.ts";
import { normalise } from "../plan/normalise.ts";
import { planner } from "../plan/resolve.ts";
import type { PreparedWrite, Write } from "../write.ts";
import type { UpdateIntent, UpdateOptions } from "./prepare-update.ts";
import { prepareUpdate } from "./prepare-update.ts";
import type { Target } from "./targets.ts";
import { readIdentified, readTarget } from "./targets.ts";

/** A version check, list or implied field rests on the record as read. Past this age, it is read again. */
const FRESH_MS = 100;

export interface UpdateRequest {
  target: Target;
  fields: Fields;
  /** The names of records that `fields` gives by sys_id. */
  labels?: Record<string, string>;
  /** A reference to a record that the same call creates, whose sys_id is known only once it is stored. */
  refersTo?: { field: string; creation: Write };
}

/** An update whose record may still be being read, and whose names may still be being looked up. */
interface UpdateDraft extends Draft, Pick<UpdateRequest, "refersTo"> {
  identifier: Identifier;
  target: Promise<Target>;
}

/** An update's record and what its rules need, as read at one moment. */
interface Reading {
  target: Target;
  related: unknown;
}

/** Reads again all the records that are asked for in the same tick, which is one wave, in one round trip. */
const rereader = (context: WriteContext, table: Table) =>
  new DataLoader<UpdateDraft, Reading>(
    async (drafts) => {
      const columns = unique(drafts.flatMap((draft) => draft.columns));
      const [targets, related] = await Promise.all([
        readIdentified(
          context,
          table,
          drafts.map(({ identifier }) => identifier),
          columns,
        ),
        table.readRelated(context, [...drafts]),
      ]);
      return targets.map((target, index) =>
        target instanceof Failure ? target : { target, related: related[index] },
      );
    },
    { cache: false },
  );

async function toWrites(
  context: WriteContext,
  table: Table,
  drafts: UpdateDraft[],
  options: UpdateOptions,
): Promise<Write[]> {
  let readAt = 0;
  const [targets, plans, related] = await Promise.all([
    Promise.all(drafts.map(({ target }) => target)).finally(() => {
      readAt = performance.now();
    }),
    Promise.all(drafts.map(({ plan }) => orFailure(plan))),
    table.readRelated(context, drafts),
  ]);
  const members = drafts.map((draft, index) => {
    const planned = plans[index] ?? [];
    const target = targets[index] ?? { row: BLANK_ROW };
    const plan = planned instanceof Failure ? [] : planned;
    return { draft, planned, plan, before: target.row, first: { target, related: related[index] } };
  });
  const batch = members.map(({ plan, before }) => ({ plan, before }));
  const reread = rereader(context, table);

  const writes = members.map(({ draft, planned, plan, before, first }): Write => {
    const prepare = async (reading: Reading, more: Partial<UpdateIntent> = {}) => {
      if (planned instanceof Failure) throw planned;
      const intent = { ...options, ...reading, plan, batch, ...more };
      const losses = lossBlockers(context, table, { plan: intent.plan, before: reading.target.row }, options);
      return withBlockers(await prepareUpdate(withOwnWarnings(context), table, intent), losses);
    };
    return {
      lockKey: before.id,
      number: before.values.number ?? before.id,
      after: draft.refersTo ? [draft.refersTo.creation] : [],
      prepare: () => prepare(first),
      async recheck(prepared, since) {
        const isOld = performance.now() - readAt > FRESH_MS;
        const mayStand = !(prepared instanceof Failure) && !since.hasWaited && since.earlier.length === 0;
        if (mayStand && (prepared.replay || !(await isOutdated(prepared, isOld)))) return prepared;
        const created = since.earlier[0]?.row.id;
        const withId = (one: Planned) =>
          created && one.field.name === draft.refersTo?.field ? { ...one, value: created } : one;
        const latest = await reread.load({ ...draft, identifier: { field: "sys_id", value: before.id } });
        return prepare(latest, { plan: plan.map(withId), recheck: { ...since, seen: before } });
      },
    };

    async function isOutdated({ reasons = [] }: PreparedWrite, isOld: boolean) {
      const restsOnRead =
        options.expectedVersion !== undefined ||
        reasons.length > 0 ||
        plan.some(({ field }) => field.kind === "list");
      return (restsOnRead && isOld) || wasWrittenSince(context, before);
    }
  });

  // A record that another write of the call reaches, as a child does, follows that write.
  if (writes.length > 1)
    await Promise.all(
      members.map(async ({ plan, before, first }, index) => {
        const reached = await table.cascadesTo(context, { plan, before, related: first.related, batch });
        for (const write of writes)
          if (reached.includes(write.lockKey)) write.after?.push(...writes.slice(index, index + 1));
      }),
    );
  return writes;
}

function prefetch({ metadata, settings }: WriteContext, columns: string[]) {
  metadata.prefetch();
  if (columns.some(isJournalField) || settings.AUDIT_LOG) startInBackground(metadata.instance.identity());
}

export async function planUpdate(
  context: WriteContext,
  table: Table,
  identifier: Identifier,
  given: Fields,
  options: UpdateOptions,
): Promise<Write> {
  const fields = await normalise(context, table, given);
  const columns = Object.keys(fields);
  if (columns.length === 0)
    throw invalid(
      '`fields` is empty; name at least one field to change. An empty top-level argument counts as omitted: "" clears a field only inside `fields`.',
    );
  prefetch(context, columns);
  const plan = planner(context, table)(fields);
  const target = readTarget(context, table, identifier, columns);
  const [write] = await toWrites(context, table, [{ identifier, columns, plan, target }], options);
  return write as Write;
}

export async function planUpdates(
  context: WriteContext,
  table: Table,
  requests: UpdateRequest[],
  options: UpdateOptions,
): Promise<Write[]> {
  const planFor = planner(context, table);
  const normalised = await Promise.all(
    requests.map(({ fields }) => orFailure(normalise(context, table, fields))),
  );
  const drafts = requests.map(({ target, labels, refersTo }, index): UpdateDraft => {
    const fields = normalised[index] ?? {};
    const labelled = (planned: Planned) => ({
      ...planned,
      label: labels?.[planned.field.name] ?? planned.label,
    });
    return {
      identifier: { field: "sys_id", value: target.row.id },
      target: Promise.resolve(target),
      columns: fields instanceof Failure ? [] : Object.keys(fields),
      plan:
        fields instanceof Failure
          ? Promise.reject(fields)
          : planFor(fields).then((plan) => plan.map(labelled)),
      refersTo,
    };
  });
  prefetch(
    context,
    drafts.flatMap(({ columns }) => columns),
  );
  return toWrites(context, table, drafts, options);
}
