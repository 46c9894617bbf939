// Prints the events of a watch until it is stopped. Its place is kept in the store, so the same command resumes.

import { MINUTE, SECOND } from "../core/clock.ts";
import { Failure, failedWith, orFailure } from "../core/failure.ts";
import { fingerprint } from "../core/fingerprint.ts";
import { LIFETIME } from "../features/watch/snapshot.ts";
import { pollInterval, type WatchRequest, watchIncidents } from "../features/watch/watch.ts";
import type { Backend } from "../mcp/backend.ts";
import { callFor, readerOf } from "../mcp/requester.ts";
import { Output } from "../output/output.ts";
import { print, printToStderr } from "../output/terminal.ts";
import { assertServesAgents } from "../policy/tools.ts";
import { readArguments } from "../tools/arguments.ts";
import { eventLine, watchIncidentsTool } from "../tools/watch-incidents.ts";
import { asArguments } from "./filter-options.ts";

const LONGEST_RETRY = MINUTE;

interface Flags {
  json?: true;
  once?: true;
  fromNow?: true;
}

const mayPass = (failure: Failure) =>
  failedWith(failure, "rate_limited", "unavailable", "timeout", "connection", "unexpected_response");

export async function watch(backend: Backend, numbers: string[], { json, once, fromNow, ...flags }: Flags) {
  assertServesAgents(backend.surface, "watch");
  const account = await backend.account();
  const identifiers = numbers.length > 0 ? numbers : undefined;
  const given: WatchRequest = readArguments(
    watchIncidentsTool,
    { ...asArguments(flags), identifiers },
    printToStderr,
  );
  const said = new Set<string>();
  let cursor: string | undefined;

  /** Gives the time until the next poll, or 0 if more is waiting. */
  async function pollOnce(): Promise<number> {
    const call = await callFor(account, readerOf(backend));
    const place = `place-${fingerprint(call.identity, Object.entries(given).sort())}`;
    // The place outlives its snapshot, so that a watch which has expired says so.
    if (!fromNow) cursor ??= (await call.store.get(place))?.toString();
    const whole = await watchIncidents(call, { ...given, cursor }).catch((error) => {
      if (!cursor || !failedWith(error, "not_found") || !error.message.startsWith("This cursor")) throw error;
      throw new Failure(
        "not_found",
        "This watch has expired, so what happened since is unknown. Add --from-now.",
      );
    });
    const { events, has_more, next_cursor, watching } = await new Output(call).result(whole);
    const view = await call.metadata.view();
    if (said.size === 0) call.warnings.add("remark", `Incidents watched: ${watching}.`);
    for (const line of [...call.warnings.understood, ...call.warnings.messages])
      if (!said.has(line) && said.add(line)) printToStderr(line);
    for (const event of events) print(json ? JSON.stringify(event) : eventLine(event, view));
    if (next_cursor !== cursor) await call.store.set(place, next_cursor, 1000 * LIFETIME);
    cursor = next_cursor;
    return has_more ? 0 : pollInterval(watching);
  }

  for (let failures = 0; ; ) {
    const outcome = await orFailure(pollOnce());
    if (outcome instanceof Failure) {
      if (once || !mayPass(outcome)) throw outcome;
      if (failures === 0) printToStderr(`${outcome.code}: ${outcome.message} The watch goes on.`);
      const backOff = Math.min(LONGEST_RETRY, SECOND * 2 ** failures++);
      await account.clock.sleep(Math.max(backOff, outcome.details.retryAfterMs ?? 0));
    } else {
      if (once && outcome > 0) return;
      failures = 0;
      await account.clock.sleep(outcome);
    }
  }
}
