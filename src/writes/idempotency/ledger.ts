import { randomUUID } from "node:crypto";
import * as z from "zod";
import { DAY, HOUR, MINUTE } from "../../core/clock.ts";
import { orFailure } from "../../core/failure.ts";
import { fingerprint } from "../../core/fingerprint.ts";
import type { Store } from "../../store/store.ts";

/** Twice the instance's 60-second transaction limit: by then a lost write has landed or never will. */
export const SETTLING_TIME = 2 * MINUTE;
/** After this, the same words are a new request, not a repeat. */
export const REPEAT_TIME = 4 * HOUR;

/** What a later call needs in order to tell whether a write landed. Ids, counts and hashes only. */
const Details = z.object({
  /** The fingerprint of the whole write. */
  write: z.string().optional(),
  /** The record's `sys_mod_count` beforehand. */
  version: z.string().optional(),
  /** How many such notes or files the record held beforehand. */
  copies: z.number().optional(),
  /** The fingerprint of a list's new value. */
  value: z.string().optional(),
  /** The instance stored other words than were sent, so the note cannot be found by its text. */
  isAltered: z.boolean().optional(),
  /** For a write that can be undone, which only the same call repeats: that call's key. */
  request: z.string().optional(),
  /** The entry stands in for one that could not be read, so the other details are lost. */
  wasDamaged: z.boolean().optional(),
  /** For a create: the sys_id that it carried, and the one that it got. */
  sentId: z.string().optional(),
  storedId: z.string().optional(),
  /** For a create: the earliest time at which it can have been stored, and the fingerprint of who asked. */
  since: z.number().optional(),
  principal: z.string().optional(),
});
type Details = z.infer<typeof Details>;

/** Part of state format 1. Times are by the instance's clock, as of its latest answer. */
const Entry = Details.extend({
  state: z.enum(["sending", "stored", "unknown"]),
  /** The call that wrote the entry. */
  call: z.string(),
  /** Until then a lost write may still land, and a stored one makes the same write a repeat. */
  settlesAt: z.number(),
  expiresAt: z.number(),
});
export type Entry = z.infer<typeof Entry>;

/** An entry that a write is to leave in the ledger. */
export interface NewEntry {
  key: string;
  details: Details;
  lifetime?: number;
}

/** The calls of this process that have stored a write: the signal of one that is running, or a mark yet to be saved. */
const unanswered = new Map<string, AbortSignal | true | string>();

/** Once a write has left, a store that fails must not hide its outcome. Its entry stays at `sending`, which is safe. */
const afterSending = orFailure;

interface LedgerOptions {
  store: Store;
  origin: string;
  /** The account's name in the settings. It costs no request, and is the same after a restart. */
  owner: string;
  /** The person or program on a team server, where several may share the account. */
  principal?: string;
  /** The call's tool and arguments. */
  request: unknown;
  now(): number;
  timeoutMs: number;
  signal: AbortSignal;
  onDamage(): void;
}

/** The writes that have lately left, as one call sees them. docs/architecture.md has the states. */
export class Ledger {
  readonly #call = randomUUID();

  /** Version 0.2.0 kept a team server's entries under the account alone. By personal key, that key. */
  readonly #accountKeys = new Map<string, string>();
  /** The same for every try of this call. */
  readonly requestKey: string;

  constructor(private readonly options: LedgerOptions) {
    this.requestKey = this.key("request", options.principal, options.request);
  }

  /** A key among this account's writes. */
  key(...parts: unknown[]): string {
    return this.sharedKey(this.options.owner, ...parts);
  }

  /** A key among this person's writes, so that a colleague's same words on a shared account are no repeat. */
  personalKey(...parts: unknown[]): string {
    const { principal } = this.options;
    if (principal === undefined) return this.key(...parts);
    const key = this.key(...parts, principal);
    this.#accountKeys.set(key, this.key(...parts));
    return key;
  }

  /** A key that every account on the instance shares. */
  sharedKey(...parts: unknown[]): string {
    return `write-${fingerprint(this.options.origin, ...parts)}`;
  }

  async recall(key: string): Promise<Entry | undefined> {
    const { store, now, onDamage } = this.options;
    const value = await store.get(key);
    const accountKey = this.#accountKeys.get(key);
    if (value === undefined) return accountKey === undefined ? undefined : this.recall(accountKey);
    const entry = Entry.safeParse(value).data;
    if (entry) return entry.expiresAt > now() ? entry : undefined;
    // A write was noted here and its state is lost, so it counts as one that has just gone unanswered.
    onDamage();
    const standIn = this.#entry("unknown", { key, details: { wasDamaged: true } });
    await store.set(key, standIn, REPEAT_TIME + DAY);
    return standIn;
  }

  #entry(state: Entry["state"], { details, lifetime = REPEAT_TIME }: NewEntry): Entry {
    const { now, timeoutMs } = this.options;
    // If the process dies while sending, nobody notes when it gave up, so the latest possible time is assumed.
    const settlesAt = now() + SETTLING_TIME + (state === "sending" ? timeoutMs : 0);
    return { ...details, state, call: this.#call, settlesAt, expiresAt: now() + lifetime };
  }

  async record(state: Entry["state"], entries: NewEntry[]) {
    const { store, signal } = this.options;
    if (state === "stored" && entries.length > 0) unanswered.set(this.#call, signal);
    // The store goes by this computer's clock, so it is given a day's allowance.
    const saving = Promise.all(
      entries.map((entry) =>
        store.set(entry.key, this.#entry(state, entry), (entry.lifetime ?? REPEAT_TIME) + DAY),
      ),
    );
    await (state === "sending" ? saving : afterSending(saving));
  }

  async forget(keys: string[]) {
    await afterSending(Promise.all(keys.map((key) => this.options.store.delete(key))));
  }

  msUntilSettled({ settlesAt }: Entry): number {
    return Math.max(0, settlesAt - this.options.now());
  }

  /**
   * Whether this call asks knowingly for what an earlier one stored. It does not if that call was killed or
   * cancelled before it answered, or if this is the same batch, come to finish what was left.
   */
  async wasAnswered({ call, request = this.requestKey }: Entry): Promise<boolean> {
    if (request !== this.requestKey) return true;
    const mark = unanswered.get(call) ?? (await this.options.store.get(`answered-${call}`));
    if (mark instanceof AbortSignal) return !mark.aborted;
    return typeof mark === "string" ? mark !== this.requestKey : mark === true;
  }

  /** Ends the call. The mark is saved after the answer has left, so that a kill in between counts as no answer. */
  close(end: "answered" | "unfinished" | "unanswered") {
    if (!unanswered.has(this.#call)) return;
    if (end === "unanswered" || this.options.signal.aborted) return void unanswered.delete(this.#call);
    const mark = end === "answered" || this.requestKey;
    unanswered.set(this.#call, mark);
    setImmediate(async () => {
      await afterSending(this.options.store.set(`answered-${this.#call}`, mark, REPEAT_TIME + DAY));
      unanswered.delete(this.#call);
    });
  }
}
