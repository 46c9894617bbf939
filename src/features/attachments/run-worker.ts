import { Worker } from "node:worker_threads";
import PQueue from "p-queue";
import { SECOND } from "../../core/clock.ts";
import { Failure } from "../../core/failure.ts";
import { type Job, type Outcome, ownMemory, type Reply } from "./job.ts";
import { damaged, LIMITS, MB, pastLimit, Unreadable } from "./limits.ts";

/** The build defines this. Run from source, the server starts the built worker. */
declare const BUILT_WORKER: string | undefined;
const WORKER = new URL(
  typeof BUILT_WORKER === "string" ? BUILT_WORKER : "../../../dist/worker/main.js",
  import.meta.url,
);

const MEMORY_CHECK_MS = 20;
const MAX_WAIT_SECONDS = 30;

const queue = new PQueue({ concurrency: 1 });

/** Work that holds a whole file runs one at a time, so that the memory limit holds for the process. */
export function withWorkerSlot<T>(work: () => Promise<T>): Promise<T> {
  const waiting = new AbortController();
  const busy = new Failure(
    "rate_limited",
    `Other attachments were being opened for all of ${MAX_WAIT_SECONDS} s. Try again, one at a time.`,
  );
  const timer = setTimeout(() => waiting.abort(busy), MAX_WAIT_SECONDS * SECOND);
  const begin = () => {
    clearTimeout(timer);
    return work();
  };
  return queue.add(begin, { signal: waiting.signal });
}

/** Opens a file in a thread of its own, which is ended at a limit. It takes the bytes away. Call it inside `withWorkerSlot`. */
export async function runWorker(job: Job, limits = LIMITS): Promise<Outcome> {
  const memoryBefore = process.memoryUsage.rss();
  const worker = new Worker(WORKER, {
    workerData: job,
    transferList: ownMemory([job]),
    resourceLimits: { maxOldGenerationSizeMb: limits.heapMb },
    env: {},
    execArgv: [],
    // What a parser prints may quote the file, and on stdout it would corrupt the protocol.
    stdout: true,
    stderr: true,
  });
  worker.stdout.resume();
  worker.stderr.resume();
  const timers: NodeJS.Timeout[] = [];
  try {
    return await new Promise<Outcome>((resolve, reject) => {
      const outOfMemory = () =>
        reject(pastLimit(`${limits.memoryBytes / MB} MB of memory for opening a file`));
      const outOfTime = () => reject(pastLimit(`${limits.seconds} s for opening a file`));
      timers.push(
        setTimeout(outOfTime, limits.seconds * SECOND),
        // Node limits only a thread's heap, so its buffers are watched through the size of the process.
        setInterval(() => {
          if (process.memoryUsage.rss() - memoryBefore > limits.memoryBytes) outOfMemory();
        }, MEMORY_CHECK_MS),
      );
      worker.once("message", (reply: Reply) =>
        reply.kind === "refused" ? reject(new Unreadable(reply.why)) : resolve(reply),
      );
      worker.on("error", (error: NodeJS.ErrnoException) =>
        error.code === "ERR_WORKER_OUT_OF_MEMORY"
          ? reject(pastLimit(`${limits.heapMb} MB of heap memory for opening a file`))
          : reject(error),
      );
      worker.once("exit", () => reject(damaged()));
    });
  } finally {
    for (const timer of timers) clearTimeout(timer);
    await worker.terminate();
  }
}
