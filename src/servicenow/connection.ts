import type { AuthHeaders, Credentials } from "../auth/credentials.ts";
import { LockoutGuard } from "../auth/lockout-guard.ts";
import { type Clock, SECOND } from "../core/clock.ts";
import { Failure, failedWith, invalid } from "../core/failure.ts";
import type { Log } from "../core/log.ts";
import { PRODUCT } from "../core/product.ts";
import { CallRequests, Deadline } from "./deadline.ts";
import type { FairQueue, Turn } from "./fair-queue.ts";
import { networkFailure } from "./network-failure.ts";
import { Pause, type SharedPause } from "./pause.ts";
import { Inconclusive, isOauthAnswer, readText, resultOf } from "./response.ts";
import { retryDelay } from "./retry.ts";
import type { Reply, ReplyHeaders, Send } from "./send.ts";
import { type CookieJar, type Lane, Sessions } from "./sessions.ts";

const MAX_URL_LENGTH = 7500;
const NOTICEABLE_SKEW = 5 * SECOND;

const atOnce = <T>(send: () => Promise<T>) => send();

export interface ConnectionOptions {
  /** Where requests go, with a gateway's base path if there is one. */
  origin: string;
  /** Where people open the instance, if that is elsewhere. */
  browserUrl?: string;
  credentials: Credentials;
  send: Send;
  clock: Clock;
  log: Log;
  timeoutMs: number;
  retries: number;
  /** Added to connection errors. */
  networkNote?: string;
  /** Bounds the requests of all identities together. */
  sharedLimit?: FairQueue;
  sharedPause?: SharedPause;
}

export interface ApiRequest {
  method?: "GET" | "POST" | "PATCH";
  path: string;
  params?: Record<string, string | number | boolean | undefined>;
  body?: { contentType: string; content: string | Uint8Array };
  /** Takes the body of a file in place of the JSON reader. It starts afresh on a retry. */
  download?: (body: AsyncIterable<Uint8Array>, headers: ReplyHeaders) => Promise<unknown>;
  /** For the OAuth endpoints, whose answers are no API results: the result is the status and text. */
  isSignIn?: true;
  signal?: AbortSignal;
  /** Who is asking, where several people share this identity. */
  person?: string;
  /** When its call must have an answer, if that is sooner than its own timeout. */
  endsAt?: number;
}

export interface Answer {
  result: unknown;
  headers: ReplyHeaders;
}

/** What a request holds once its turn has come. */
interface Sending {
  auth: AuthHeaders;
  jar: CookieJar;
  deadline: Deadline;
  turn: Turn;
}

const isWriting = ({ method = "GET" }: ApiRequest) => method !== "GET";

function laneOf(request: ApiRequest): Lane {
  if (isWriting(request)) return "write";
  return request.signal ? "read" : "fact";
}

export function outcomeUnknown({ details }: Failure): Failure {
  return new Failure(
    "outcome_unknown",
    `The write was sent, but ${details.reason}, so it may or may not have been stored.`,
    details,
  );
}

/** One identity on one instance. Every request of the product leaves through `request`. */
export class Connection {
  readonly #sessions = new Sessions();
  readonly #guard: LockoutGuard | undefined;
  readonly #pause: Pause;
  /** A call is known by its signal. */
  readonly #calls = new WeakMap<AbortSignal, CallRequests>();
  #skewMs = 0;

  constructor(private readonly options: ConnectionOptions) {
    this.#guard = options.credentials.canLockAccount ? new LockoutGuard(options.clock) : undefined;
    this.#pause = new Pause(options.clock, options.sharedPause);
  }

  /** The address by which the instance is known, in links and in the keys of writes. */
  get origin() {
    return this.options.browserUrl ?? this.options.origin;
  }

  /** The time by the instance's clock, which stamps the records. */
  now(): number {
    return this.options.clock.now() + this.#skewMs;
  }

  waitOutPause(signal?: AbortSignal): Promise<void> {
    return this.options.clock.sleep(this.#pause.msLeft(), signal);
  }

  msUntil(time: number): number {
    return time - this.options.clock.now();
  }

  async request(request: ApiRequest): Promise<Answer> {
    const url = this.#url(request);
    const isWrite = isWriting(request);
    if (this.options.sharedPause) await this.#pause.catchUp();
    this.#pause.assertEndsWithin(isWrite ? 0 : this.options.timeoutMs);
    const attempt = this.#guard?.admit(request.path.startsWith("/api/now/table/"), isWrite) ?? atOnce;
    // Fetching a token is a request with a deadline of its own.
    const auth = await this.options.credentials.headers();
    request.signal?.throwIfAborted();
    const call = this.#callOf(request);
    const deadline = new Deadline(this.options, isWrite, request.endsAt);
    const turn = { person: request.person ?? this, call, signal: deadline.abandoned };
    call.add(deadline);
    try {
      return await this.#sessions.use(turn, laneOf(request), async (jar) => {
        call.noteTurnOf(deadline);
        const answer = await attempt(() =>
          this.#sendWithRetries(url, request, { auth, jar, deadline, turn }),
        );
        call.noteAnswer();
        return answer;
      });
    } finally {
      call.remove(deadline);
    }
  }

  #callOf({ signal }: ApiRequest): CallRequests {
    if (!signal) return new CallRequests();
    const call = this.#calls.get(signal) ?? new CallRequests(signal);
    this.#calls.set(signal, call);
    return call;
  }

  #url({ path, params = {} }: ApiRequest): string {
    const given = Object.entries(params).filter(([, value]) => value !== undefined);
    const search = new URLSearchParams(given.map(([name, value]): [string, string] => [name, String(value)]));
    const url = `${this.options.origin}${path}${given.length > 0 ? `?${search}` : ""}`;
    if (url.length <= MAX_URL_LENGTH) return url;
    throw invalid(
      `The request would be ${url.length} characters once encoded; the limit is ${MAX_URL_LENGTH}. Shorten the query or the field list.`,
    );
  }

  async #sendWithRetries(
    url: string,
    request: ApiRequest,
    { auth, jar, deadline, turn }: Sending,
  ): Promise<Answer> {
    const { clock, credentials, retries, sharedLimit } = this.options;
    const isWrite = isWriting(request);
    const signal = deadline.abandoned;
    let hasRenewed = false;
    for (let retriesDone = 0; ; ) {
      // A write does not wait, as it was checked against a record that may change meanwhile.
      while (this.#pause.msLeft() > 0) {
        this.#pause.assertEndsWithin(isWrite ? 0 : deadline.msLeft());
        await clock.sleep(this.#pause.msLeft(), signal);
      }
      try {
        const send = () => {
          this.#pause.assertEndsWithin(0);
          deadline.leave();
          return this.#sendOnce(url, request, { auth, jar, deadline });
        };
        // Hold the semaphore only while sending, so that a retry's back-off does not block other requests.
        // A write is urgent, as it was checked against a record that may change meanwhile.
        return await (sharedLimit ? sharedLimit.run(send, { ...turn, isUrgent: isWrite }) : send());
      } catch (error) {
        if (!(error instanceof Failure)) throw error;
        // A 401 means that nothing ran, so even a write can go again with a new token.
        if (
          failedWith(error, "unauthorized") &&
          error.details.status === 401 &&
          credentials.renew &&
          !hasRenewed
        ) {
          hasRenewed = true;
          deadline.waitAgain();
          await credentials.renew(auth);
          auth = await credentials.headers();
          continue;
        }
        if (isWrite) throw error instanceof Inconclusive && !request.isSignIn ? outcomeUnknown(error) : error;
        const wait = retryDelay(error, {
          retriesDone,
          retriesAllowed: retries,
          msLeft: deadline.msLeft(),
          random: Math.random(),
        });
        if (wait === undefined) throw error;
        retriesDone += 1;
        deadline.waitAgain();
        await clock.sleep(wait, signal);
      }
    }
  }

  async #sendOnce(
    url: string,
    { method = "GET", path, body, download, isSignIn, signal }: ApiRequest,
    { auth, jar, deadline }: Omit<Sending, "turn">,
  ): Promise<Answer> {
    const { clock, credentials, send, log } = this.options;
    const started = clock.now();
    let response: Reply | undefined;
    try {
      response = await send(url, {
        method,
        redirect: "manual",
        signal: deadline.ended,
        body: body?.content,
        headers: {
          accept: download ? "*/*" : "application/json",
          "user-agent": `${PRODUCT.name}/${PRODUCT.version}`,
          ...(body && { "content-type": body.contentType }),
          ...jar.headers(),
          ...auth,
        },
      });
      const { headers } = response;
      jar.keep(headers);
      this.#noteInstanceTime(headers);
      if (download && response.status === 200 && response.body)
        return { result: await download(response.body, headers), headers };
      const text = await readText(response);
      if (isSignIn && isOauthAnswer(response.status, text))
        return { result: { status: response.status, text }, headers };
      return {
        result: resultOf(response, text, { now: this.now(), signInAdvice: credentials.advice }),
        headers,
      };
    } catch (error) {
      if (error instanceof Failure) {
        await this.#pause.note(error);
        throw error;
      }
      if (signal?.aborted && method === "GET") throw signal.reason;
      throw this.#interruption(
        error,
        signal?.aborted ? "cancelled" : deadline.ended.aborted ? "late" : "broken",
        deadline,
      );
    } finally {
      const transaction = response?.headers.get("x-transaction-id") ?? undefined;
      log("debug", "request", {
        method,
        path,
        status: response?.status,
        ms: clock.now() - started,
        transaction,
      });
    }
  }

  #interruption(error: unknown, kind: "cancelled" | "late" | "broken", { timeoutMs }: Deadline): Failure {
    const { networkNote = "", origin } = this.options;
    if (kind === "broken") {
      const failure = networkFailure(error, origin, networkNote);
      return failure.details.transient
        ? new Inconclusive(failure.code, failure.message, failure.details)
        : failure;
    }
    const reason =
      kind === "late" ? `no full answer came within ${timeoutMs / SECOND} s` : "the call was cancelled";
    const advice = `Narrow the request, try again, or raise SERVICENOW_TIMEOUT. ${networkNote}`.trim();
    return new Inconclusive("timeout", `Gave up on ${origin}: ${reason}. ${advice}`, { reason });
  }

  #noteInstanceTime(headers: ReplyHeaders) {
    const skew = Date.parse(headers.get("date") ?? "") - this.options.clock.now();
    if (!Number.isNaN(skew)) this.#skewMs = Math.abs(skew) > NOTICEABLE_SKEW ? skew : 0;
  }
}
