import { FairQueue, type Turn } from "./fair-queue.ts";
import type { ReplyHeaders } from "./send.ts";

const MAX_IN_FLIGHT = 4;
/** One wave of a batch. */
export const MAX_WRITES_IN_FLIGHT = 8;
/** Enough for the user, the zone and the fields of each kind of task to be asked for at once. */
const MAX_FACTS_IN_FLIGHT = 8;

/** `fact` is a read that belongs to no call, such as that of the metadata. */
export type Lane = "read" | "write" | "fact";

export class CookieJar {
  readonly #pairs = new Map<string, string>();

  headers(): Record<string, string> {
    return this.#pairs.size > 0 ? { cookie: [...this.#pairs.values()].join("; ") } : {};
  }

  keep(headers: ReplyHeaders) {
    for (const cookie of headers.getSetCookie()) {
      const pair = cookie.replace(/;.*/, "");
      this.#pairs.set(pair.replace(/=.*/, ""), pair);
    }
  }
}

/**
 * One identity's requests, each on a ServiceNow session of its own. A shared session would run them one by
 * one, and without cookies every request would leave a session in the instance's memory. Four reads and eight
 * writes run at a time, in separate queues, so that no report comes between a write's check and its send.
 * Facts have a queue too, so that they are fetched beside a call's own requests and not ahead of them.
 */
export class Sessions {
  readonly #queues: Record<Lane, FairQueue> = {
    read: new FairQueue(MAX_IN_FLIGHT),
    write: new FairQueue(MAX_WRITES_IN_FLIGHT),
    fact: new FairQueue(MAX_FACTS_IN_FLIGHT),
  };
  readonly #idle: CookieJar[] = [];

  use<T>(turn: Turn, lane: Lane, request: (jar: CookieJar) => Promise<T>): Promise<T> {
    const run = async () => {
      const jar = this.#idle.pop() ?? new CookieJar();
      const answer = await request(jar);
      // After a failure the session may still be busy with the abandoned transaction, so it is let go.
      this.#idle.push(jar);
      return answer;
    };
    return this.#queues[lane].run(run, turn);
  }
}
