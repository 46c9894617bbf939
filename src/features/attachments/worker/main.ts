// The worker's entry point: it opens one file and answers once.
import { parentPort, workerData } from "node:worker_threads";
import type { Job, Reply } from "../job.ts";
import { asUnreadable } from "../limits.ts";
import { open } from "./open.ts";

const refusal = (error: unknown): Reply => ({ kind: "refused", why: asUnreadable(error).message });

function answer(reply: Reply) {
  // Bytes that fill their own memory are handed over without a copy. Small buffers share a pool, which cannot be.
  const pieces = "bytes" in reply ? [reply, ...(("inner" in reply && reply.inner) || [])] : [];
  const whole = pieces.filter(({ bytes }) => bytes.length > 0 && bytes.length === bytes.buffer.byteLength);
  parentPort?.postMessage(reply, [...new Set(whole.map(({ bytes }) => bytes.buffer as ArrayBuffer))]);
}

process.on("uncaughtException", (error) => answer(refusal(error)));
answer(await open(workerData as Job).catch(refusal));
