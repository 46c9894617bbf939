import type { Settings } from "../config/schema.ts";
import { type Clock, HOST_PATIENCE, SECOND } from "../core/clock.ts";
import { startInBackground } from "../core/failure.ts";
import { once } from "../core/once.ts";
import { Warnings } from "../core/warnings.ts";
import { Metadata } from "../instance/metadata.ts";
import type { Shown } from "../policy/shown/memory.ts";
import type { Progress } from "../records/reader.ts";
import { createReader, type Reader } from "../records/reader.ts";
import type { Api } from "../servicenow/api.ts";
import type { Store } from "../store/store.ts";
import { unlessSlow } from "../store/unless-slow.ts";
import type { Requester } from "../writes/context.ts";
import { Ledger } from "../writes/idempotency/ledger.ts";
import { Writer } from "../writes/writer.ts";
import type { Account } from "./account.ts";
import type { Counted } from "./reports/figures.ts";

/** What a tool is handed. A read passes on only the `Reader` in it. */
export interface Call extends Reader {
  settings: Settings;
  clock: Clock;
  requester: Pick<Requester, "principal">;
  /** The instance, the account and the person, for the keys of what is theirs in the store. */
  identity: unknown[];
  store: Store;
  readonly writer: Writer;
  /** For work that is only a courtesy: its warnings are not the call's, and it gives up after a time. */
  sideReader(timeoutMs: number): Reader;
  /** For work that may go on after the call has answered. It ends only with `signal`, and waits out rate limits. */
  backgroundReader(signal: AbortSignal, progress: Progress): Reader;
  noteShown(shown: Shown[]): Promise<void>;
  signal: AbortSignal;
  /** The time until the assistant stops waiting. */
  msLeft(): number;
  /** Present if a view will show the result. A count leaves its tallies here, for the lists behind its figures. */
  forView?: { counted?: Counted };
}

/** `given` is the tool's arguments. */
export function beginCall(account: Account, requester: Requester, given?: unknown): Call {
  const { settings, clock, instance, policy } = account;
  const { signal, progress, principal } = requester;
  // Whoever raises one of these timeouts has an assistant that waits longer.
  const patience = Math.max(
    HOST_PATIENCE,
    settings.TIMEOUT * SECOND,
    (settings.REPORT_TIMEOUT ?? 0) * SECOND,
  );
  const endsAt = requester.isHosted ? clock.now() + patience : undefined;
  const api = account.api.with({ signal, person: principal, endsAt });
  const readerOn = (source: Api, onProgress = progress) => {
    const warnings = new Warnings();
    return createReader(
      source,
      { metadata: new Metadata(instance, warnings, settings), policy, warnings },
      onProgress,
    );
  };
  const reader = readerOn(api);
  const shown = account.shownTo(principal);
  const onFault = (cause: string) =>
    reader.warnings.add(
      "storage",
      `The record of recent writes in SERVICENOW_STATE_DIR could not be used (${cause}), so a repeat or a watch's cursor is recognised only by this process.`,
    );
  const store = account.openStore(onFault);
  const writer = once(() => {
    const timeoutMs = settings.TIMEOUT * SECOND;
    const ledger = new Ledger({
      store,
      origin: api.origin,
      owner: account.name,
      principal,
      request: [requester.tool, given],
      now: () => api.now(),
      timeoutMs,
      signal,
      onDamage: () => onFault("a damaged entry"),
    });
    return new Writer({
      ...reader,
      api,
      ledger,
      store,
      shown,
      recall: once(() => shown.recall()),
      state: account.writes,
      requester,
      settings,
      clock,
    });
  });
  return {
    ...reader,
    settings,
    clock,
    requester,
    identity: [api.origin, account.name, principal],
    store,
    get writer() {
      return writer();
    },
    sideReader: (timeoutMs) => readerOn(api.with({ signal: AbortSignal.timeout(timeoutMs) })),
    backgroundReader: (until, onProgress) =>
      readerOn(api.with({ signal: until, endsAt: undefined, waitsOutRateLimits: true }), onProgress),
    async noteShown(records) {
      const logging = startInBackground(shown.remember(records));
      // A write may come to another replica straight after this answer.
      if (settings.STORE_URL && records.length > 0) await unlessSlow(account.counters, logging);
    },
    signal,
    msLeft: () => api.msLeft(),
  };
}
