import { type Answer, type Call, failure, htmlPage, type LoggedRequest, result } from "../api/call.ts";
import { route } from "../api/router.ts";
import type { Instance } from "../instance.ts";
import { oauthHandler } from "../oauth/endpoints.ts";
import { apiDenied } from "../refusal.ts";
import { countBasicAttempt, identify } from "../sign-in.ts";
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

/** A request on its way to the instance. `call` is absent unless it is a signed-in API call. */
interface Delivery {
  run: () => Answer;
  call: Call | undefined;
  changesNothing: boolean;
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
    const logged: LoggedRequest = {
      method: request.method,
      path: url.pathname,
      params: Object.fromEntries(url.searchParams),
      headers,
      ...(bytes.length > 0 && { body: parseBody(bytes, headers["content-type"]) }),
    };
    const serveOauth = oauthHandler(instance, logged);
    const caller = serveOauth ? undefined : identify(instance, logged);
    if (caller) logged.user = caller.account.credentials.username;
    if (this.requests.push(logged) > MAX_LOGGED_REQUESTS) this.requests.shift();
    const fault = this.faults.take(logged);
    if (this.#latencyMs > 0) await sleep(this.#latencyMs, signal);
    signal?.throwIfAborted();

    const call = caller && { ...logged, instance, account: caller.account, url, bytes };
    const run = () => {
      this.commitDueWrites();
      if (url.href.length > MAX_URL_LENGTH) {
        return htmlPage(414, "414 Request-URI Too Large", "The URL is too long.");
      }
      if (serveOauth) return serveOauth();
      countBasicAttempt(instance, logged);
      if (!call) return failure(notAuthenticated());
      return caller.isOutOfScope ? failure(apiDenied()) : route(call);
    };
    const changesNothing = !serveOauth && (!call || call.method === "GET");
    const answer = fault ? await this.#suffer(fault, { run, call, changesNothing }, signal) : run();
    return toResponse(instance, answer, caller !== undefined, signal);
  }

  async #suffer(fault: Fault, delivery: Delivery, signal: AbortSignal | undefined): Promise<Answer> {
    const { run, call, changesNothing } = delivery;
    if (fault.kind === "late-commit") {
      const { afterMs, answer = "hang" } = fault;
      this.#lateCommits.push({ dueAt: this.#instance.now() + afterMs, run });
      return typeof answer === "number"
        ? statusAnswer(answer)
        : this.#suffer({ kind: answer }, delivery, signal);
    }
    const done = fault.when === "after" ? run() : undefined;
    if (fault.kind === "reset") throw connectionReset();
    if (fault.kind === "hang") return untilAborted(signal);
    if (fault.kind === "delay") {
      await sleep(fault.ms, signal);
      return done ?? run();
    }
    // A write that must not run has no genuine answer to spoil, so its own body stands in.
    const genuine = () => done ?? (changesNothing ? run() : result(call?.body ?? {}));
    return spoil(fault, genuine, call);
  }
}
