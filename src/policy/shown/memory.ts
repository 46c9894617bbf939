// What one identity was shown lately. The leak guard and the lost-update check both read it.
//
// It is a log in the store, so that every process and replica adds to it and sees all of it. The entries of each hour
// are numbered from 0, and a process reads on from where it stopped until a number is missing. They hold record
// numbers and keyed hashes, and never text.

import { hash, randomBytes } from "node:crypto";
import * as z from "zod";
import { DAY, HOUR, SECOND } from "../../core/clock.ts";
import { Failure, orFailure, startInBackground } from "../../core/failure.ts";
import { fingerprint } from "../../core/fingerprint.ts";
import { unique } from "../../core/words.ts";
import type { Store } from "../../store/store.ts";
import { piecesShown } from "./passages.ts";

const HOURS_KEPT = 5;
/** What is shown again within this time is not logged again, so everything is known for at least three hours. */
const LOGGED_ANEW_AFTER = HOUR;
const KEY_LIFETIME = 30 * DAY;
const RETRY_AFTER = 5 * SECOND;
/** While the store is down, this much waits in the process to be logged. */
const MAX_WAITING = 1000;

/** How the key of a record's title ends. */
const TITLE = " short_description";
const TEXT_KINDS = ["work note", "description", "attachment"] as const;

/** What one result shows of one record. */
export interface Shown {
  /** Its number, or else its sys_id. */
  record: string;
  /** The sys_id of its caller, where the result gives it. */
  caller?: string;
  /** Stored values or labels. Null takes back what was shown, as our own write has changed it. */
  fields: Record<string, string | null>;
  texts: { kind: (typeof TEXT_KINDS)[number]; text: string }[];
}

const Source = z.object({
  record: z.string(),
  caller: z.string().optional(),
  kind: z.enum(TEXT_KINDS),
  /** The hash of the whole text, and those of its pieces. */
  text: z.number(),
  pieces: z.array(z.number()),
});
/** Format 1 of an entry. */
const Entry = z.object({
  version: z.literal(1),
  at: z.number(),
  fields: z.record(z.string(), z.record(z.string(), z.number().nullable())),
  sources: z.array(Source),
});
type Entry = z.infer<typeof Entry>;

/** An internal text that was shown. */
export type Source = z.infer<typeof Source> & { at: number };

/** The memory as it stands, for one call. */
export interface Recollection {
  sources: Source[];
  /** Whether anything that a person wrote was shown of a record other than these, be it only the title. */
  showedOtherThan(records: string[]): boolean;
  hashOf(text: string): number;
  /** When the field was last shown, if it had none of these values then. */
  shownOtherThan(record: string, field: string, values: (string | undefined)[]): number | undefined;
}

interface Options {
  store: Store;
  now(): number;
  /** The instance, the account and the person. */
  identity: unknown[];
  /** The key of the hashes. Without it, a random one is kept in the store. */
  secret?: string;
}

export class ShownMemory {
  readonly #key: string;
  #secret: string | undefined;
  readonly #sources = new Map<string, Source>();
  readonly #fields = new Map<string, { hash: number | null; at: number }>();
  /** By hour, the number of the next entry. */
  readonly #positions = new Map<number, number>();
  #waiting: Shown[][] = [];
  /** The store is read and written by one task at a time. */
  #queue: Promise<unknown> = Promise.resolve();
  #retry: NodeJS.Timeout | undefined;

  constructor(private readonly options: Options) {
    this.#key = `shown-${fingerprint(...options.identity)}`;
  }

  /** Resolves once it is logged, or the store has failed. It is then tried again until the store is back. */
  async remember(shown: Shown[]): Promise<Failure | undefined> {
    if (shown.length === 0) return undefined;
    this.#waiting = [...this.#waiting.slice(-MAX_WAITING), shown];
    return this.#logOrRetry();
  }

  /** Throws if the store cannot be read, as what another replica showed would be unknown. */
  recall(): Promise<Recollection> {
    return this.#enqueue(async () => {
      await this.#logWaiting();
      await this.#catchUp();
      return {
        sources: [...this.#sources.values()],
        showedOtherThan: (records) =>
          [...this.#sources.values()].some(({ record }) => !records.includes(record)) ||
          [...this.#fields.keys()].some(
            (key) => key.endsWith(TITLE) && !records.includes(key.slice(0, -TITLE.length)),
          ),
        hashOf: (text) => this.#hash(text),
        shownOtherThan: (record, field, values) => {
          const shown = this.#fields.get(`${record} ${field}`);
          const isOther =
            shown?.hash != null && !values.some((value) => this.#hash(value ?? "") === shown.hash);
          return isOther ? shown.at : undefined;
        },
      };
    });
  }

  #enqueue<T>(task: () => Promise<T>): Promise<T> {
    const done = this.#queue.then(task);
    this.#queue = done.catch(() => {});
    return done;
  }

  async #logOrRetry(): Promise<Failure | undefined> {
    const outcome = await orFailure(this.#enqueue(() => this.#logWaiting()));
    if (!(outcome instanceof Failure)) return undefined;
    clearTimeout(this.#retry);
    this.#retry = setTimeout(() => startInBackground(this.#logOrRetry()), RETRY_AFTER).unref();
    return outcome;
  }

  /** 48 bits, which a JSON number holds exactly. */
  #hash(text: string): number {
    return Number.parseInt(hash("sha256", `${this.#secret}${text}`).slice(0, 12), 16);
  }

  async #logWaiting() {
    const { store, now } = this.options;
    const taken = this.#waiting;
    if (taken.length === 0) return;
    // Most results repeat what is known, and cost no visit to the store.
    if (this.#secret === undefined || this.#entryFor(taken.flat(), false)) {
      const lock = await store.lock(this.#key);
      try {
        const hour = Math.floor(now() / HOUR);
        const isNewHour = !this.#positions.get(hour);
        await this.#catchUp();
        this.#secret ??= randomBytes(32).toString("hex");
        if (isNewHour && !this.options.secret) await store.set(this.#key, this.#secret, KEY_LIFETIME);
        const entry = this.#entryFor(taken.flat(), true);
        const position = this.#positions.get(hour) ?? 0;
        if (entry) {
          await store.set(`${this.#key}-${hour}-${position}`, entry, (HOURS_KEPT + 1) * HOUR);
          this.#positions.set(hour, position + 1);
          this.#learn(entry);
        }
      } finally {
        await lock.release();
      }
    }
    this.#waiting = this.#waiting.filter((shown) => !taken.includes(shown));
  }

  /** What is news among these. Hashing the pieces is most of the work, so it is left out of a first look. */
  #entryFor(all: Shown[], withPieces: boolean): Entry | undefined {
    const at = this.options.now();
    const isRecent = (known?: { at: number }) => known !== undefined && at - known.at < LOGGED_ANEW_AFTER;
    const entry: Entry = { version: 1, at, fields: {}, sources: [] };
    for (const { record, caller, fields, texts } of all) {
      for (const [field, value] of Object.entries(fields)) {
        const [known, hashed] = [
          this.#fields.get(`${record} ${field}`),
          value === null ? null : this.#hash(value),
        ];
        if (known?.hash !== hashed || !isRecent(known) || entry.fields[record]?.[field] !== undefined)
          entry.fields[record] = Object.assign(entry.fields[record] ?? {}, { [field]: hashed });
      }
      for (const { kind, text } of texts) {
        const source = { record, caller, kind, text: this.#hash(text) };
        if (isRecent(this.#sources.get(keyOf(source)))) continue;
        const pieces = withPieces ? unique(piecesShown(text).map((piece) => this.#hash(piece))) : [];
        entry.sources.push({ ...source, pieces });
      }
    }
    return entry.sources.length > 0 || Object.keys(entry.fields).length > 0 ? entry : undefined;
  }

  #learn({ at, fields, sources }: Entry) {
    for (const [record, hashes] of Object.entries(fields))
      for (const [field, hashed] of Object.entries(hashes))
        this.#fields.set(`${record} ${field}`, { hash: hashed, at });
    for (const source of sources) this.#sources.set(keyOf(source), { ...source, at });
  }

  /** Reads what other processes have logged, and forgets what is old. */
  async #catchUp() {
    const { store, now, secret } = this.options;
    const stored = secret ?? (await store.get(this.#key));
    if (typeof stored === "string") this.#secret = stored;
    const thisHour = Math.floor(now() / HOUR);
    const oldest = thisHour - HOURS_KEPT + 1;
    // An hour before the last one that was read gets no more entries, allowing for replicas' clocks that differ.
    const first = Math.max(oldest, Math.max(...this.#positions.keys()) - 1);
    for (let hour = first; hour <= thisHour; hour++) {
      let position = this.#positions.get(hour) ?? 0;
      for (; ; position++) {
        const value = await store.get(`${this.#key}-${hour}-${position}`);
        if (value === undefined) break;
        const { data } = Entry.safeParse(value);
        if (data) this.#learn(data);
      }
      this.#positions.set(hour, position);
    }
    if (!this.#positions.delete(oldest - 1) && first > oldest) return;
    for (const known of [this.#fields, this.#sources])
      for (const [key, { at }] of known) if (at < oldest * HOUR) known.delete(key);
  }
}

const keyOf = ({ record, kind, text }: Pick<Source, "record" | "kind" | "text">) =>
  `${record} ${kind} ${text}`;
