// Carries one report of an alert to its incident, once, whatever races with it or is lost on the way.

import * as z from "zod";
import { DAY, MINUTE, SECOND } from "../../core/clock.ts";
import { Failure, failedWith } from "../../core/failure.ts";
import { fingerprint } from "../../core/fingerprint.ts";
import { fieldOf } from "../../instance/schema.ts";
import type { Reader } from "../../records/reader.ts";
import { INCIDENT } from "../../records/spec.ts";
import { isOpen } from "../../records/states.ts";
import { recordUrl } from "../../servicenow/links.ts";
import { allOf, sorted, where } from "../../servicenow/query/query.ts";
import type { Row } from "../../servicenow/row.ts";
import { asText, fromStoredTime } from "../../servicenow/row.ts";
import { INCIDENTS } from "../../tables/incident/table.ts";
import type { Fields } from "../../tables/planned.ts";
import { didNotTake } from "../../tables/planned.ts";
import { stillUnknown } from "../../writes/idempotency/exactly-once.ts";
import { SETTLING_TIME } from "../../writes/idempotency/ledger.ts";
import type { Write, WriteResult } from "../../writes/write.ts";
import type { Call } from "../call.ts";
import type { Alert, AlertOutcome, Stamp } from "./alert.ts";
import { correlationIdOf, isOlder, stampOn } from "./alert.ts";
import { onCleared, onFiring, REOPENS_WITHIN } from "./decide.ts";
import { newIncidentFields } from "./new-incident.ts";
import { priorityOf } from "./priority.ts";

const MEMORY_LIFETIME = 7 * DAY;
/** Alertmanager gives up on a delivery after its `group_interval`, five minutes by default. */
const LONGEST_DELIVERY = 10 * MINUTE;
const FIRST_FEW = 5;
/** How many ended incidents are followed where the instance has not kept their `correlation_id`. */
const MAX_HOPS = 20;
/** Stock codes that claim no fix, in the order of preference. */
const STOCK_CLOSE_CODES = ["No resolution provided", "Resolved by caller", "Closed/Resolved by Caller"];

/** Format 1 of what the store holds of an alert. It orders events that wrote nothing, such as a clear that came first. */
const Memory = z.object({
  version: z.literal(1),
  latest: z.object({ status: z.enum(["firing", "resolved"]), at: z.number() }).optional(),
  /** A firing that is older than `latest`: its own time, and when it first came. */
  outdated: z.object({ at: z.number(), since: z.number() }).optional(),
  /** A write whose outcome is not known: its stamp, and until when it may still be stored. */
  pending: z.object({ stamp: z.string(), until: z.number() }).optional(),
});
type Memory = z.infer<typeof Memory>;

export interface ReportOptions {
  isDryRun?: boolean;
  /** Asked before an incident is opened. With false, none is, and the outcome is undefined. */
  mayOpen?(): Promise<boolean>;
}

const ageKey = ({ values }: Row) => `${values.sys_created_on} ${values.number}`;

/** An instance may ignore the sort, so where the first few have all ended, the rest are looked through. */
async function latestIncident(
  { incidents, metadata }: Reader,
  correlationId: string,
): Promise<Row | undefined> {
  const query = allOf(where("correlation_id", "=", correlationId));
  // The instance compares without case.
  const newestOf = (rows: Row[]) =>
    rows
      .filter(({ values }) => values.correlation_id === correlationId)
      .sort((a, b) => ageKey(b).localeCompare(ageKey(a)))[0];
  const [{ rows }] = await Promise.all([
    incidents.find({ query: sorted(query, "-sys_created_on", "-number"), limit: FIRST_FEW }),
    metadata.schema(),
  ]);
  const first = newestOf(rows);
  if (rows.length < FIRST_FEW || (first && isOpen(metadata, first))) return first;
  const all: Row[] = [];
  for await (const page of incidents.scan(query, ["number", "sys_created_on"])) all.push(...page.rows);
  const newest = newestOf(all);
  return !newest || newest.id === first?.id ? first : incidents.locate({ field: "sys_id", value: newest.id });
}

async function resolutionFor({ metadata, settings }: Call): Promise<Fields | undefined> {
  const { choices = [] } = fieldOf(await metadata.schema(), "close_code");
  const close_code =
    settings.ALERT_CLOSE_CODE ??
    STOCK_CLOSE_CODES.find((code) => choices.some(({ value }) => value === code));
  return close_code
    ? { state: metadata.resolvedStates[0] ?? "", close_code, close_notes: "The alert has cleared." }
    : undefined;
}

/** One report, under its alert's lock. */
class Report {
  readonly #correlationId: string;
  readonly #key: string;
  #memory: Memory = { version: 1 };

  constructor(
    private readonly call: Call,
    private alert: Alert,
    private readonly options: ReportOptions,
  ) {
    this.#correlationId = correlationIdOf(alert.key);
    this.#key = `alert-${fingerprint(call.metadata.origin, this.#correlationId)}`;
  }

  async run(): Promise<AlertOutcome | undefined> {
    const { call } = this;
    const [stored, row] = await Promise.all([
      this.call.store.get(this.#key),
      latestIncident(call, this.#correlationId),
    ]);
    this.#memory = Memory.safeParse(stored).data ?? this.#memory;
    const { pending } = this.#memory;
    if (!(await this.#takesItsPlace(row && stampOn(row))))
      return this.#outcome(row, { action: "none", reason: "A later event of this alert has come already." });
    // It could land after this one's write and undo it, as when a late clear resolves what is firing again.
    if (pending && pending.stamp !== row?.values.correlation_display && pending.until > call.metadata.now())
      throw stillUnknown(
        pending.until - call.metadata.now(),
        "An earlier write for this alert got no clear answer.",
      );
    return this.#apply(row, 0);
  }

  /**
   * Puts the event in order after those that are known; false for a late delivery. An alert can fire on after a clear
   * with its old start, as when Alertmanager loses Prometheus for a while and times the alert out. That looks just like
   * a late delivery, except that it keeps coming. So it is believed once it has come for longer than a delivery lasts.
   */
  async #takesItsPlace(stamp: Stamp | undefined): Promise<boolean> {
    const { status, at } = this.alert;
    if (at === undefined) return true;
    const { latest, outdated } = this.#memory;
    const later = [latest, stamp].flatMap((known) =>
      known && isOlder({ status, at }, known) ? known.at : [],
    );
    if (later.length === 0) {
      if (latest?.at !== at || latest.status !== status)
        await this.#remember({ latest: { status, at }, outdated: undefined });
      return true;
    }
    if (status === "resolved") return false;
    const now = this.call.metadata.now();
    if (outdated?.at !== at) {
      await this.#remember({ outdated: { at, since: now } });
      return false;
    }
    if (now - outdated.since <= LONGEST_DELIVERY) return false;
    const after = Math.max(...later) + 1;
    this.alert = { ...this.alert, at: after };
    await this.#remember({ latest: { status, at: after } });
    return true;
  }

  async #apply(row: Row | undefined, hops: number): Promise<AlertOutcome | undefined> {
    const { call, alert } = this;
    const { metadata } = call;
    if (!row)
      return alert.status === "firing"
        ? this.#open(undefined, hops)
        : this.#outcome(undefined, { action: "none", reason: "It has no incident." });
    const [now, isStillOpen] = [metadata.now(), isOpen(metadata, row)];
    const endedAt = fromStoredTime(row.values.resolved_at || row.values.sys_updated_on);
    const isOver = !isStillOpen && (row.values.active === "false" || now - endedAt > REOPENS_WITHIN);
    if (alert.status === "firing" && isOver) return this.#open(row, hops);
    const situation = {
      alert,
      row,
      now,
      isOpen: isStillOpen,
      priority: await priorityOf(call, alert),
      resolution: await resolutionFor(call),
    };
    const decision = alert.status === "firing" ? onFiring(situation) : onCleared(situation);
    if (Object.keys(decision.fields).length === 0) return this.#outcome(row, decision);
    const options = { expectedVersion: row.values.sys_mod_count, allowDuplicate: true };
    const result = await this.#send(decision.fields, async (fields) => {
      const [write] = await call.writer.updates(INCIDENTS, [{ target: { row }, fields }], options);
      return write as Write;
    });
    if (!result.changes?.some((change) => change.field === "state" && didNotTake(change)))
      return this.#outcome(row, decision);
    // An alert that fires must have an open incident.
    if (decision.action === "reopened") return this.#open(row, hops);
    return this.#outcome(row, { action: "noted", reason: "The instance did not let it be resolved." });
  }

  async #open(last: Row | undefined, hops: number): Promise<AlertOutcome | undefined> {
    const { call, alert, options } = this;
    if (hops === 0 && options.mayOpen && !(await options.mayOpen())) return undefined;
    if (hops === MAX_HOPS)
      throw new Failure(
        "rejected",
        "The instance does not keep `correlation_id`, by which an alert finds its incident.",
      );
    // Every sender derives the same sys_id, so a race makes one incident even where no lock is shared.
    const key = {
      idempotencyKey: `alert ${this.#correlationId} after ${last?.id ?? "none"}`,
      isKeyShared: true,
    };
    const fields = await newIncidentFields(call, alert, this.#correlationId, last);
    const result = await this.#send(fields, (some) =>
      call.writer.creation(INCIDENTS, { ...key, fields: some }),
    );
    return result.status === "replayed"
      ? this.#apply(result.row, hops + 1)
      : this.#outcome(result.row, { action: "opened" });
  }

  /** A priority that no impact and urgency are known to give is left out, as the text has it too. */
  async #send(fields: Fields, writeOf: (fields: Fields) => Promise<Write>): Promise<WriteResult> {
    const { call, options } = this;
    const attempt = async (some: Fields) => call.writer.runOne(await writeOf(some), options.isDryRun);
    const { priority, ...rest } = fields;
    const until = call.metadata.now() + SETTLING_TIME + call.settings.TIMEOUT * SECOND;
    await this.#remember({ pending: { stamp: asText(fields.correlation_display), until } });
    try {
      const result = await attempt(fields).catch((error) => {
        if (priority === undefined || !failedWith(error, "invalid_input")) throw error;
        call.warnings.add("not_applied", error.message);
        return attempt(rest);
      });
      await this.#remember({ pending: undefined });
      return result;
    } catch (error) {
      if (!failedWith(error, "outcome_unknown") && !call.signal.aborted)
        await this.#remember({ pending: undefined });
      throw error;
    }
  }

  async #remember(more: Partial<Memory>) {
    if (this.options.isDryRun) return;
    this.#memory = { ...this.#memory, ...more };
    await this.call.store.set(this.#key, this.#memory, MEMORY_LIFETIME);
  }

  #outcome(row: Row | undefined, { action, reason }: Pick<AlertOutcome, "action" | "reason">): AlertOutcome {
    const url = row?.id ? recordUrl(this.call.metadata.origin, INCIDENT.table, row.id) : undefined;
    return { number: row?.values.number ?? null, action, reason, url };
  }
}

export async function reportAlert(
  call: Call,
  given: Alert,
  options: ReportOptions = {},
): Promise<AlertOutcome | undefined> {
  call.policy.assertTakesAlerts();
  const alert = { ...given, key: given.key.trim() };
  return call.writer.withLock(`alert ${correlationIdOf(alert.key)}`, () =>
    new Report(call, alert, options).run(),
  );
}
