import { randomUUID } from "node:crypto";
import * as z from "zod";
import { DAY, HOUR, MINUTE } from "../../core/clock.ts";
import { orFailure } from "../../core/failure.ts";
import { fingerprint } from "../../core/fingerprint.ts";
import type { Store } from "../../store/store.ts";

/** Twice the instance's 60-second transaction limit: by then a lost write has landed or never will. */
export const SETTLING_TIME = 2 * MINUTE;
/** After this, the same words are a new request, not a repeat. */
const REPEAT_TIME = 4 * HOUR;

/** What a later call needs in order to tell whether a write landed. Ids, counts and hashes only. */
const Evidence = z.object({
  /** The fingerprint of the whole write. */
  write: z.string().optional(),
  /** The record's `sys_mod_count` beforehand. */
  version: z.string().optional(),
  /** How many such notes or files the record held beforehand. */
  copies: z.number().optional(),
  /** The fingerprint of a list's new value. */
  value: z.string().optional(),
  /** For a create: the sys_id that it carried, and the one that it got. */
  sentId: z.string().optional(),
  storedId: z.string().optional(),
  /** For a create: the earliest time at which it can have been stored, and the fingerprint of who asked. */
  since: z.number().optional(),
  principal: z.string().optional(),
});
export type Evidence = z.infer<typeof Evidence>;

/** Part of state format 1. Times are by the instance's clock, as of its latest answer. */
const Entry = Evidence.extend({
  state: z.enum(["sending", "stored", "unknown"]),
  /** The call that wrote the entry. */
  call: z.string(),
  /** Until then a lost write may still land, and a stored one makes the same write a repeat. */
  settlesAt: z.number(),
  expiresAt: z.number(),
});
export type Entry = z.infer<typeof Entry>;

/** One entry that a write keeps. */
export interface Claim {
  key: string;
  evidence: Evidence;
  lifetime?: number;
}

/** The calls of this process that have stored a write and have yet to answer. */
const unanswered = new Map<string, AbortSignal>();

/** Once a write has left, a store that fails must not hide its outcome. Its entry stays at `sending`, which is safe. */
const afterSending = orFailure;

interface LedgerOptions {
  store: Store;
  origin: string;
  /** The account's name in the settings. It costs no request, and is the same after a restart. */
  owner: string;
  now(): number;
  timeoutMs: number;
  signal: AbortSignal;
  onDamage(): void;
}

/** The writes that have lately left, as one call sees them. docs/architecture.md has the states. */
export class Ledger {
  readonly #call = randomUUID();

  constructor(private readonly options: LedgerOptions) {}

  /** A key among this account's writes. */
  key(...parts: unknown[]): string {
    return this.sharedKey(this.options.owner, ...parts);
  }

  /** A key that every account on the instance shares. */
  sharedKey(...parts: unknown[]): string {
    return `write-${fingerprint(this.options.origin, ...parts)}`;
  }

  async recall(key: string): Promise<Entry | undefined> {
    const value = await this.options.store.get(key);
    const entry = Entry.safeParse(value).data;
    if (value !== undefined && !entry) this.options.onDamage();
    return entry && entry.expiresAt > this.options.now() ? entry : undefined;
  }

  async record(state: Entry["state"], claims: Claim[]) {
    const { store, now, timeoutMs, signal } = this.options;
    // If the process dies while sending, nobody notes when it gave up, so the latest possible time is assumed.
    const settlesAt = now() + SETTLING_TIME + (state === "sending" ? timeoutMs : 0);
    if (state === "stored" && claims.length > 0) unanswered.set(this.#call, signal);
    const saving = Promise.all(
      claims.map(({ key, evidence, lifetime = REPEAT_TIME }) => {
        const entry: Entry = { ...evidence, state, call: this.#call, settlesAt, expiresAt: now() + lifetime };
        // The store goes by this computer's clock, so it is given a day's allowance.
        return store.set(key, entry, lifetime + DAY);
      }),
    );
    await (state === "sending" ? saving : afterSending(saving));
  }

  async forget(keys: string[]) {
    await afterSending(Promise.all(keys.map((key) => this.options.store.delete(key))));
  }

  msUntilSettled({ settlesAt }: Entry): number {
    return Math.max(0, settlesAt - this.options.now());
  }

  /** False if the call that stored this was killed or cancelled first, so that its client may well ask again. */
  async wasAnswered({ call }: Entry): Promise<boolean> {
    const signal = unanswered.get(call);
    return signal ? !signal.aborted : (await this.options.store.get(`answered-${call}`)) === true;
  }

  /** Ends the call. The mark is saved after the answer has left, so that a kill in between counts as no answer. */
  close(isAnswered: boolean) {
    if (!unanswered.has(this.#call)) return;
    if (!isAnswered || this.options.signal.aborted) return void unanswered.delete(this.#call);
    setImmediate(async () => {
      await afterSending(this.options.store.set(`answered-${this.#call}`, true, REPEAT_TIME + DAY));
      unanswered.delete(this.#call);
    });
  }
}
