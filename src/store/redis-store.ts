import { randomUUID } from "node:crypto";
import { setTimeout as delay } from "node:timers/promises";
import type { Redis } from "ioredis";
import { SECOND } from "../core/clock.ts";
import { Failure } from "../core/failure.ts";
import { once } from "../core/once.ts";
import type { Counter, Lock, Store } from "./store.ts";

/** The 1 is the format's version. A later format takes another prefix, and goes on reading this one. */
const PREFIX = "servicenow-mcp:1:";
const TIMEOUT = 2 * SECOND;
/** After a fault, calls fail at once for this long, so that a hung store does not slow every read. */
const COOL_DOWN = SECOND;
/** A holder renews its lock three times in this period, so a dead replica's lock ends by itself. */
const LOCK_LIFETIME = 6 * SECOND;
const LOCK_POLL_MS = 20;
const LONGEST_WAIT = 90 * SECOND;

const INCREMENT = `local count = redis.call("incrby", KEYS[1], ARGV[1])
if redis.call("pttl", KEYS[1]) < 0 then redis.call("pexpire", KEYS[1], ARGV[2]) end
return {count, redis.call("pttl", KEYS[1])}`;
/** Sets a lock's lifetime only for its holder. A lifetime of 0 releases it. */
const EXTEND = `if redis.call("get", KEYS[1]) == ARGV[1] then redis.call("pexpire", KEYS[1], ARGV[2]) end`;

const unavailable = (cause: string) =>
  new Failure(
    "unavailable",
    `The shared store (SERVICENOW_STORE_URL) cannot be used (${cause}), and no write is sent without it. Try again shortly.`,
  );

/** A code such as ECONNREFUSED or WRONGPASS. The rest of a message can quote a command or an address. */
const causeOf = (error: unknown) =>
  (error as NodeJS.ErrnoException).code ?? /^[A-Z]{3,}\b/.exec((error as Error).message)?.[0] ?? "no answer";

async function connect(client: Redis) {
  await client.connect();
  // If the library's own SELECT is refused, it carries on in database 0.
  if (client.options.db) await client.select(client.options.db);
}

export interface RedisOptions {
  url: string;
  /** The certificates to trust, where they are not only the public ones. */
  ca?: string[];
  onFault(cause: string): void;
}

/** A store on Redis or Valkey that replicas share. It connects on need, and again after any fault. */
export class RedisStore implements Store {
  readonly #client: () => Promise<Redis>;
  #connecting: Promise<void> | undefined;
  #lastError: unknown;
  #fault: { failure: Failure; until: number } | undefined;

  constructor(private readonly options: RedisOptions) {
    this.#client = once(async () => {
      const { Redis } = (await import("ioredis")).default;
      const client = new Redis(options.url, {
        keyPrefix: PREFIX,
        tls: options.url.startsWith("rediss:") ? { ca: options.ca, rejectUnauthorized: true } : undefined,
        connectTimeout: TIMEOUT,
        commandTimeout: TIMEOUT,
        // A command that was given up on must never be sent later, so nothing is queued or retried.
        lazyConnect: true,
        enableOfflineQueue: false,
        autoResendUnfulfilledCommands: false,
        retryStrategy: () => null,
      });
      // An idle connection must not keep a command-line run alive.
      client.on("ready", () => client.stream.unref());
      client.on("error", (error) => {
        this.#lastError = error;
      });
      return client;
    });
  }

  async get(key: string): Promise<unknown> {
    const text = await this.#run((client) => client.get(key));
    return text === null ? undefined : JSON.parse(text);
  }

  async set(key: string, value: unknown, ttlMs: number) {
    await this.#run((client) => client.set(key, JSON.stringify(value), "PX", Math.ceil(ttlMs)));
  }

  async delete(key: string) {
    await this.#run((client) => client.del(key));
  }

  async increment(key: string, amount: number, ttlMs: number): Promise<Counter> {
    const [count, msLeft] = (await this.#run((client) =>
      client.eval(INCREMENT, 1, key, amount, Math.ceil(ttlMs)),
    )) as [number, number];
    return { count, msLeft };
  }

  async lock(key: string): Promise<Lock> {
    const [name, holder] = [`lock:${key}`, randomUUID()];
    const giveUpAt = performance.now() + LONGEST_WAIT;
    let wasContended = false;
    while (!(await this.#run((client) => client.set(name, holder, "PX", LOCK_LIFETIME, "NX")))) {
      if (performance.now() > giveUpAt) throw unavailable("another replica holds the record");
      wasContended = true;
      await delay(LOCK_POLL_MS);
    }
    // A lock that cannot be renewed or released expires. The ledger entry still guards its write.
    const extend = (ms: number) =>
      this.#run((client) => client.eval(EXTEND, 1, name, holder, ms)).catch(() => {});
    const renewal = setInterval(extend, LOCK_LIFETIME / 3, LOCK_LIFETIME).unref();
    return {
      wasContended,
      async release() {
        clearInterval(renewal);
        await extend(0);
      },
    };
  }

  async #run<T>(command: (client: Redis) => Promise<T>): Promise<T> {
    const recent = this.#recentFault();
    if (recent) throw recent;
    const client = await this.#client();
    try {
      if (client.status !== "ready") {
        this.#connecting ??= connect(client).finally(() => {
          this.#connecting = undefined;
        });
      }
      await this.#connecting;
      return await command(client);
    } catch (error) {
      // Calls that were in flight together fail together, and only the first of them knows why.
      throw this.#recentFault() ?? this.#recordFault(client, this.#lastError ?? error);
    }
  }

  #recentFault(): Failure | undefined {
    return this.#fault && performance.now() < this.#fault.until ? this.#fault.failure : undefined;
  }

  #recordFault(client: Redis, error: unknown): Failure {
    const cause = causeOf(error);
    const failure = /DB index|SELECT is not allowed/.test((error as Error).message)
      ? new Failure(
          "config",
          "SERVICENOW_STORE_URL ends in the number of a database that the server does not have.",
        )
      : unavailable(cause);
    this.options.onFault(cause);
    this.#lastError = undefined;
    this.#fault = { failure, until: performance.now() + COOL_DOWN };
    // A connection that has stopped answering may never recover, so the next call makes a new one.
    client.stream?.destroy();
    return failure;
  }
}
