import { LRUCache } from "lru-cache";
import * as z from "zod";
import { DAY } from "../core/clock.ts";
import { once } from "../core/once.ts";

const MAX_FACTS = 100;
const KEPT_FOR = 30 * DAY;

/** Format 1 of the remembered facts: each name with its value as JSON text, the least recently used first. */
const Saved = z.object({ version: z.literal(1), facts: z.array(z.tuple([z.string(), z.string()])) });

/** JSON has no Map, and a schema's `fields` is the only one in a fact. */
const toText = (fact: unknown) =>
  JSON.stringify(fact, (_, value: unknown) => (value instanceof Map ? [...value] : value));
const fromText = (text: string): unknown =>
  JSON.parse(text, (key, value) => (key === "fields" ? new Map(value) : value));

export const isSameFact = (one: unknown, other: unknown) => one === other || toText(one) === toText(other);

/** What a load gives in place of a fact while the instance cannot be asked. */
export const isStopgap = (fact: object | undefined) => Boolean(fact && "loadError" in fact && fact.loadError);

/** Where one identity's facts outlive the process. */
export interface Shelf {
  load(): Promise<unknown>;
  save(value: unknown, ttlMs: number): Promise<void>;
}

/**
 * What each fact was when last read, however long ago. It is good only for a guess, so a shelf that is damaged or
 * cannot be written costs a round trip and nothing else.
 */
export class FactMemory {
  readonly #facts = new LRUCache<string, object>({ max: MAX_FACTS });
  /** Until this settles, only what this process has learned is recalled. */
  readonly loaded = once(() => this.#load().catch(() => {}));
  #saving: Promise<void> = Promise.resolve();
  #isUnsaved = false;

  constructor(private readonly shelf?: Shelf) {}

  recall(name: string): object | undefined {
    return this.#facts.get(name);
  }

  /** Undefined forgets the fact. */
  async keep(name: string, fact: object | undefined) {
    await this.loaded();
    const before = this.recall(name);
    this.#facts.set(name, fact);
    if (!this.shelf || this.#isUnsaved || isSameFact(before, fact)) return;
    this.#isUnsaved = true;
    this.#saving = this.#saving.then(() => this.#save()).catch(() => {});
  }

  async #load() {
    const { facts } = Saved.parse(await this.shelf?.load());
    for (const [name, text] of facts) this.#facts.set(name, fromText(text) as object);
  }

  async #save() {
    this.#isUnsaved = false;
    const facts = [...this.#facts.rentries()].map(([name, fact]) => [name, toText(fact)]);
    await this.shelf?.save({ version: 1, facts }, KEPT_FOR);
  }
}
