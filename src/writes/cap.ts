import { randomUUID } from "node:crypto";
import * as z from "zod";
import { type Clock, HOUR, MINUTE } from "../core/clock.ts";
import { Failure, orFailure } from "../core/failure.ts";
import { refusedByPolicy } from "../policy/policy.ts";
import type { Store } from "../store/store.ts";

/** Part of state format 1: the writes of the last hour, oldest first. */
const Sent = z.array(z.object({ id: z.string(), at: z.number() })).catch([]);
type Sent = z.infer<typeof Sent>;

/** SERVICENOW_MAX_WRITES_PER_HOUR for one account, over a sliding hour. */
export class WriteCap {
  constructor(
    private readonly store: Store,
    private readonly key: string,
    private readonly clock: Clock,
    private readonly perHour: number | undefined,
  ) {}

  /** Why so many more writes would be refused now, if they would. */
  async blocker(needed: number): Promise<Failure | undefined> {
    return this.perHour === undefined ? undefined : this.#refusal(await this.#recent(), needed);
  }

  /** Counts one write, and returns the function that takes it back if it turns out not to have been stored. */
  async take(): Promise<() => Promise<unknown>> {
    if (this.perHour === undefined) return async () => {};
    const id = randomUUID().slice(0, 8);
    await this.#change((sent) => {
      const refusal = this.#refusal(sent, 1);
      if (refusal) throw refusal;
      return [...sent, { id, at: this.clock.now() }];
    });
    // A write that cannot be taken back stays counted, which errs on the side of the cap.
    return () => orFailure(this.#change((sent) => sent.filter((write) => write.id !== id)));
  }

  async #recent(): Promise<Sent> {
    return Sent.parse(await this.store.get(this.key)).filter(({ at }) => at > this.clock.now() - HOUR);
  }

  async #change(edit: (sent: Sent) => Sent) {
    const lock = await this.store.lock(this.key);
    try {
      await this.store.set(this.key, edit(await this.#recent()), HOUR);
    } finally {
      await lock.release();
    }
  }

  #refusal(sent: Sent, needed: number): Failure | undefined {
    const left = Math.max(0, (this.perHour ?? 0) - sent.length);
    if (needed <= left) return undefined;
    const [oldest] = sent;
    const wait = oldest
      ? ` The next is free in ${Math.ceil((oldest.at + HOUR - this.clock.now()) / MINUTE)} min.`
      : "";
    const { message } = refusedByPolicy(
      `SERVICENOW_MAX_WRITES_PER_HOUR is ${this.perHour}: ${left} left, ${needed} needed.${wait}`,
    );
    return new Failure("policy", message, {
      isPending: oldest !== undefined,
      reasons: [{ code: "hourly_cap" }],
    });
  }
}
