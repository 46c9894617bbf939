import PQueue from "p-queue";
import { type Clock, SECOND } from "../../core/clock.ts";
import { Failure } from "../../core/failure.ts";
import type { Progress } from "../../records/reader.ts";

const AT_ONCE = 4;
/** Hosts give up on a call after a minute. */
const HOST_PATIENCE_SECONDS = 55;

/** Reports a long job's progress, and gives up as soon as its first steps show that it would not end in time. */
export class TimeBudget {
  readonly #began: number;
  #stopped: Failure | undefined;

  constructor(
    private readonly clock: Clock,
    private readonly progress: Progress,
    private readonly limitSeconds = HOST_PATIENCE_SECONDS,
  ) {
    this.#began = clock.now();
  }

  /** Starts a run of like steps. The function that it returns is told of each, and throws if the job is too long. */
  track(): Progress {
    const start = this.clock.now();
    return (done, total) => {
      const now = this.clock.now();
      const seconds = (now - this.#began + ((now - start) / Math.max(1, done)) * (total - done)) / SECOND;
      if (done < total && seconds > this.limitSeconds)
        this.#stopped ??= new Failure(
          "timeout",
          `This report would take about ${Math.ceil(seconds)} s, and the limit is ${this.limitSeconds} s, as hosts stop waiting. Shorten the period, add a filter such as \`group\`, use a longer \`bucket\`, or ask for fewer metrics. SERVICENOW_REPORT_TIMEOUT raises the limit.`,
        );
      this.assertRunning();
      this.progress(done, total);
    };
  }

  /** Sends four at a time, and no more once one has failed. */
  async each<T, R>(items: T[], send: (item: T, index: number) => Promise<R>): Promise<R[]> {
    const queue = new PQueue({ concurrency: AT_ONCE });
    const step = this.track();
    let done = 0;
    const one = async (item: T, index: number) => {
      try {
        const result = await send(item, index);
        // Only whole waves give a true rate.
        if (++done % AT_ONCE === 0) step(done, items.length);
        return result;
      } catch (error) {
        queue.clear();
        throw error;
      }
    };
    return Promise.all(items.map((item, index) => queue.add(() => one(item, index))));
  }

  assertRunning() {
    if (this.#stopped) throw this.#stopped;
  }

  /** Ends any work that is still going on once the call has its answer. */
  stop() {
    this.#stopped ??= new Failure("timeout", "The report has ended.");
  }
}
