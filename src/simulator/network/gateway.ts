import { authenticate } from "../accounts.ts";
import { type Answer, type Call, failure, htmlPage, type LoggedRequest, result } from "../api/call.ts";
import { route } from "../api/router.ts";
import type { Instance } from "../instance.ts";
import { type Fault, FaultQueue } from "./faults.ts";
import { toResponse } from "./response.ts";
import { notAuthenticated, spoil, statusAnswer } from "./spoiled-answers.ts";
import { sleep, untilAborted } from "./waiting.ts";

const MAX_LOGGED_REQUESTS = 5_000;
const MAX_URL_LENGTH = 8_000;

function connectionReset(): TypeError {
  const cause = Object.assign(new Error("read ECONNRESET"), { code: "ECONNRESET" });
  return new TypeError("fetch failed", { cause });
}

function parseBody(bytes: Uint8Array, contentType = ""): unknown {
  if (!contentType.includes("json")) return bytes;
  try {
    return JSON.parse(new TextDecoder().decode(bytes));
  } catch {
    return bytes;
  }
}

function answerTo(call: Call | undefined, url: URL): Answer {
  if (url.href.length > MAX_URL_LENGTH)
    return htmlPage(414, "414 Request-URI Too Large", "The URL is too long.");
  return call ? route(call) : failure(notAuthenticated());
}

/** Everything between a caller and the APIs: the request log, latency and faults. */
export class Gateway {
  readonly requests: LoggedRequest[] = [];
  readonly faults = new FaultQueue();
  peakInFlight = 0;
  readonly #instance: Instance;
  readonly #latencyMs: number;
  #inFlight = 0;
  #lateCommits: { dueAt: number; run: () => Answer }[] = [];

  constructor(instance: Instance, latencyMs: number) {
    this.#instance = instance;
    this.#latencyMs = latencyMs;
  }

  async fetch(input: string | URL | Request, init?: RequestInit): Promise<Response> {
    const signal = init?.signal ?? (input instanceof Request ? input.signal : undefined);
    signal?.throwIfAborted();
    this.peakInFlight = Math.max(this.peakInFlight, ++this.#inFlight);
    try {
      return await this.#serve(new Request(input, { ...init, signal: null }), signal);
    } finally {
      this.#inFlight--;
    }
  }

  /** Applies the late writes whose time has come, stamped with the time at which they were due. */
  commitDueWrites(): void {
    const instance = this.#instance;
    const clock = instance.now;
    const now = clock();
    const due = this.#lateCommits.filter(({ dueAt }) => dueAt <= now);
    this.#lateCommits = this.#lateCommits.filter(({ dueAt }) => dueAt > now);
    try {
      for (const { dueAt, run } of due.sort((first, second) => first.dueAt - second.dueAt)) {
        instance.now = () => dueAt;
        run();
      }
    } finally {
      instance.now = clock;
    }
  }

  async #serve(request: Request, signal: AbortSignal | undefined): Promise<Response> {
    const instance = this.#instance;
    const url = new URL(request.url);
    const headers = Object.fromEntries(request.headers);
    const bytes = new Uint8Array(await request.arrayBuffer());
    const account = authenticate(instance, headers);
    const logged: LoggedRequest = {
      method: request.method,
      path: url.pathname,
      params: Object.fromEntries(url.searchParams),
      headers,
      ...(bytes.length > 0 && { body: parseBody(bytes, headers["content-type"]) }),
      ...(account && { user: account.credentials.username }),
    };
    if (this.requests.push(logged) > MAX_LOGGED_REQUESTS) this.requests.shift();
    const fault = this.faults.take(logged);
    if (this.#latencyMs > 0) await sleep(this.#latencyMs, signal);
    signal?.throwIfAborted();

    const call = account && { ...logged, instance, account, url, bytes };
    const run = () => {
      this.commitDueWrites();
      return answerTo(call, url);
    };
    const answer = fault ? await this.#suffer(fault, run, call, signal) : run();
    return toResponse(instance, answer, account !== undefined, signal);
  }

  async #suffer(
    fault: Fault,
    run: () => Answer,
    call: Call | undefined,
    signal: AbortSignal | undefined,
  ): Promise<Answer> {
    if (fault.kind === "late-commit") {
      const { afterMs, answer = "hang" } = fault;
      this.#lateCommits.push({ dueAt: this.#instance.now() + afterMs, run });
      return typeof answer === "number"
        ? statusAnswer(answer)
        : this.#suffer({ kind: answer }, run, call, signal);
    }
    const done = fault.when === "after" ? run() : undefined;
    if (fault.kind === "reset") throw connectionReset();
    if (fault.kind === "hang") return untilAborted(signal);
    if (fault.kind === "delay") {
      await sleep(fault.ms, signal);
      return done ?? run();
    }
    // A write that must not run has no genuine answer to spoil, so its own body stands in.
    const genuine = () => done ?? (!call || call.method === "GET" ? run() : result(call.body ?? {}));
    return spoil(fault, genuine, call);
  }
}
