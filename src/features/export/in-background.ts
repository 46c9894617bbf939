// An export can take longer than an assistant waits. It then goes on after its call, and a repeat collects it.

import { setTimeout as delay } from "node:timers/promises";
import { MINUTE } from "../../core/clock.ts";
import { Failure, startInBackground } from "../../core/failure.ts";
import type { Warnings } from "../../core/warnings.ts";
import type { Progress } from "../../records/reader.ts";
import type { Call } from "../call.ts";
import type { Export, ExportArguments } from "./export.ts";
import { exportIncidents } from "./export.ts";

const POLL_MS = 100;
/** A finished export that nobody has collected is no longer what a new call means. */
const KEPT_FOR = 10 * MINUTE;

interface Job {
  result: Promise<Export>;
  warnings: Warnings;
  stop: AbortController;
  /** The rows read, and the rows in all. */
  rows: [number, number];
  /** Reports to the call that is waiting. */
  progress?: Progress;
  finishedAt?: number;
}

/** By account, then by the call's arguments. */
const jobs = new WeakMap<object, Map<string, Job>>();

function start(call: Call, given: ExportArguments, folder: string): Job {
  const stop = new AbortController();
  const reader = call.backgroundReader(stop.signal, (done, total) => {
    job.rows = [done, total];
    job.progress?.(done, total);
  });
  reader.warnings.include(call.warnings);
  const exporting = exportIncidents(reader, given, folder).finally(() => {
    job.finishedAt = call.clock.now();
  });
  const job: Job = { result: startInBackground(exporting), warnings: reader.warnings, stop, rows: [0, 0] };
  return job;
}

export async function exportInTime(
  call: Call,
  given: ExportArguments,
  folder: string | undefined,
): Promise<Export> {
  if (folder === undefined) return exportIncidents(call, given, folder);
  const uncollected = jobs.get(call.metadata.instance) ?? new Map<string, Job>();
  jobs.set(call.metadata.instance, uncollected);
  for (const [key, { finishedAt }] of uncollected)
    if (call.clock.now() - Number(finishedAt) > KEPT_FOR) uncollected.delete(key);
  const key = JSON.stringify(given);
  const job = uncollected.get(key) ?? start(call, given, folder);
  uncollected.delete(key);
  job.progress = call.progress;
  while (job.finishedAt === undefined && call.msLeft() > 0 && !call.signal.aborted)
    await Promise.race([job.result, delay(POLL_MS)]);
  if (call.signal.aborted) job.stop.abort();
  call.warnings.include(job.warnings);
  if (job.finishedAt !== undefined || call.signal.aborted) return job.result;
  job.progress = undefined;
  uncollected.set(key, job);
  throw new Failure(
    "timeout",
    `The export is still running, and has read ${job.rows.join(" of ")} incidents. Repeat this same call to wait for it and get its path; it does not start again.`,
  );
}
