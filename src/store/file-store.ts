import { mkdir, readdir, readFile, rm, stat } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import * as z from "zod";
import { type Clock, DAY, HOUR, SECOND } from "../core/clock.ts";
import { once } from "../core/once.ts";
import { replaceFile } from "../core/replace-file.ts";
import type { Lock, Store } from "./store.ts";
import { type Counter, incrementUnderLock } from "./store.ts";

/** Format 1 of a state file. Later releases must go on reading it. */
const StateFile = z.object({ version: z.literal(1), expires: z.number(), value: z.unknown() });

/** A holder touches its lock every half of this, so one that is older belongs to a dead process. */
const STALE_LOCK = 5 * SECOND;
const LOCK_POLL_MS = 25;
/** After a step back of the clock, a dead lock looks fresh. The ledger still guards a write that goes without one. */
const LONGEST_WAIT = 90 * SECOND;
const SWEPT = "swept";
/** The folder may hold a person's own files, so only names of our making are ever removed. */
const OUR_FILE = /^[a-z]+-[\da-f-]{32,}\.json(\.(tmp-)?[\da-f]+)?$/;

// Most processes never write, so this loads on first need.
const locker = once(() => import("proper-lockfile"));

/** A store that outlives a process and is shared by all that use the folder: one owner-only file a key. */
export class FileStore implements Store {
  #nextSweep = 0;

  constructor(
    private readonly folder: string,
    private readonly clock: Clock,
  ) {}

  async get(key: string): Promise<unknown> {
    const text = await readFile(this.#pathOf(key), "utf8").catch((error) => {
      if (error.code !== "ENOENT") throw error;
    });
    if (text === undefined) return undefined;
    const { expires, value } = StateFile.parse(JSON.parse(text));
    return expires > this.clock.now() ? value : undefined;
  }

  async set(key: string, value: unknown, ttlMs: number) {
    await this.#makeFolder();
    const file: z.infer<typeof StateFile> = { version: 1, expires: this.clock.now() + ttlMs, value };
    await replaceFile(this.#pathOf(key), JSON.stringify(file));
    if (this.clock.now() < this.#nextSweep) return;
    this.#nextSweep = this.clock.now() + HOUR;
    // Tidying must neither delay nor fail a write.
    this.#sweep().catch(() => {});
  }

  delete(key: string) {
    return rm(this.#pathOf(key), { force: true });
  }

  increment(key: string, amount: number, ttlMs: number): Promise<Counter> {
    return incrementUnderLock(this, this.clock.now, key, amount, ttlMs);
  }

  async lock(key: string): Promise<Lock> {
    const [{ default: lockfile }] = await Promise.all([locker(), this.#makeFolder()]);
    // A process that sleeps past the stale time loses its lock. Its ledger entry still stops a duplicate.
    const options = { realpath: false, stale: STALE_LOCK, onCompromised() {} };
    const giveUpAt = performance.now() + LONGEST_WAIT;
    for (let wasContended = false; ; wasContended = true) {
      const release = await lockfile.lock(join(this.folder, key), options).catch((error) => {
        if (error.code !== "ELOCKED" || performance.now() > giveUpAt) throw error;
      });
      if (release) return { wasContended, release: () => release().catch(() => {}) };
      await delay(LOCK_POLL_MS);
    }
  }

  #pathOf(key: string) {
    return join(this.folder, `${key}.json`);
  }

  #makeFolder() {
    return mkdir(this.folder, { recursive: true, mode: 0o700 });
  }

  /** Removes expired files, and day-old ones that are damaged or half written. One process does so in an hour. */
  async #sweep() {
    if (await this.get(SWEPT).catch(() => false)) return;
    await this.set(SWEPT, true, HOUR);
    for (const name of (await readdir(this.folder)).filter((file) => OUR_FILE.test(file))) {
      const path = join(this.folder, name);
      const expires = await readFile(path, "utf8")
        .then((text) => StateFile.shape.expires.parse(JSON.parse(text).expires))
        .catch(async () => (await stat(path)).mtimeMs + DAY)
        .catch(() => Number.POSITIVE_INFINITY);
      if (expires <= this.clock.now()) await rm(path, { force: true });
    }
  }
}
