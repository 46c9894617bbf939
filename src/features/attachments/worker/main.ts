// The worker's entry point: it opens one file and answers once.
import { parentPort, workerData } from "node:worker_threads";
import { asBuffer, type Job, ownMemory, type Reply } from "../job.ts";
import { asUnreadable } from "../limits.ts";

const refusal = (error: unknown): Reply => ({ kind: "refused", why: asUnreadable(error).message });

function answer(reply: Reply) {
  const pieces = "bytes" in reply ? [reply, ...(("inner" in reply && reply.inner) || [])] : [];
  parentPort?.postMessage(reply, ownMemory(pieces));
}

/** An image needs none of the code that tells formats and encodings. */
const run = async (job: Job) =>
  job.image
    ? (await import("./image.ts")).scaleImage(asBuffer(job.bytes), job.image, job.part || 1)
    : (await import("./open.ts")).open(job);

process.on("uncaughtException", (error) => answer(refusal(error)));
answer(await run(workerData as Job).catch(refusal));
