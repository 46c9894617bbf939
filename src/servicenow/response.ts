import { SECOND } from "../core/clock.ts";
import type { ErrorCode } from "../core/codes.ts";
import { Failure, type FailureDetails } from "../core/failure.ts";
import { masked } from "../core/secrets/mask.ts";
import { shorten } from "../core/words.ts";
import type { Reply, ReplyHeaders } from "./send.ts";

const MAX_RESPONSE_BYTES = 32 * 1024 * 1024;

const WRONG_ROUTE =
  "That answer is not in the form of ServiceNow's API. Behind a gateway, put its path in SERVICENOW_BASE_PATH: a path in SERVICENOW_INSTANCE_URL is not used.";

/** An answer that does not show whether a write was stored. */
export class Inconclusive extends Failure {}

export async function readText(response: Reply): Promise<string> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of response.body ?? []) {
    size += chunk.length;
    if (size > MAX_RESPONSE_BYTES) {
      const reason = "the answer is larger than 32 MB";
      throw new Inconclusive(
        "unexpected_response",
        `Stopped reading: ${reason}. Ask for fewer records or fields.`,
        { reason, isTooLarge: true },
      );
    }
    chunks.push(chunk);
  }
  return new TextDecoder().decode(Buffer.concat(chunks));
}

export function parseJson(text: string): Record<string, unknown> | undefined {
  try {
    const body: unknown = JSON.parse(text);
    return typeof body === "object" && body !== null ? (body as Record<string, unknown>) : undefined;
  } catch {
    return undefined;
  }
}

function reasonIn(body: Record<string, unknown> | undefined, text: string): string | undefined {
  const error = body?.error as { message?: unknown; detail?: unknown } | undefined;
  const parts = body ? [error?.message, error?.detail] : [/[<{]/.test(text) ? "" : text];
  const reason = parts.filter((part) => typeof part === "string" && part.trim()).join(": ");
  // The reason may quote a record, and half of a secret could not be recognised after the cut.
  return shorten(masked(reason.slice(0, 20_000)).replace(/\s+/g, " ").trim(), 400) || undefined;
}

function retryAfterMs(headers: ReplyHeaders, now: number): number | undefined {
  const value = headers.get("retry-after")?.trim();
  if (!value) return undefined;
  const wait = /^\d+$/.test(value) ? Number(value) * SECOND : Date.parse(value) - now;
  return Number.isNaN(wait) ? undefined : Math.max(0, wait);
}

function forbiddenAdvice(reason = ""): [ErrorCode, string] {
  if (/data policy/i.test(reason)) {
    return [
      "rejected",
      "A data policy refused this, not a lack of rights. Supply valid values for the fields that it names and call again.",
    ];
  }
  if (/business rule/i.test(reason)) {
    return [
      "rejected",
      "A business rule refused this, not a lack of rights. The instance sends only the rule's name; change the values that it concerns, or try the form to see its message.",
    ];
  }
  if (/during insert/i.test(reason)) {
    return [
      "rejected",
      "The instance could not insert the record; a unique field may be taken. Check the values.",
    ];
  }
  if (/API level ACL/i.test(reason)) {
    return [
      "forbidden",
      "The API itself is closed. For OAuth, an admin must widen the application's scope restriction (“Securely scoped”); otherwise the account needs the role snc_platform_rest_api_access.",
    ];
  }
  if (/access table: incident\b/i.test(reason)) return ["forbidden", "The account needs the role itil."];
  if (/rights to query/i.test(reason)) {
    return ["forbidden", "This account may not filter or sort on one of these fields. Leave it out."];
  }
  return [
    "forbidden",
    "An access rule (ACL) denies this to the account. Ask a ServiceNow admin for the right; trying again will not help.",
  ];
}

function statusAdvice(
  { status = 0, reason, retryAfterMs }: FailureDetails,
  signInAdvice: string,
): [ErrorCode, string] {
  const wait = retryAfterMs === undefined ? "shortly" : `in ${Math.ceil(retryAfterMs / SECOND)} s`;
  if (status === 202)
    return ["unavailable", `The instance was too busy and discarded the request. Try again ${wait}.`];
  if (status < 400) {
    return [
      "unexpected_response",
      "Redirects are never followed. Check SERVICENOW_INSTANCE_URL and SERVICENOW_BASE_PATH; single sign-on or a proxy may stand in front of the API.",
    ];
  }
  if (status === 401) return ["unauthorized", signInAdvice];
  if (status === 403) return forbiddenAdvice(reason);
  if (status === 404)
    return ["not_found", "It does not exist, or this account may not read it. Check the identifier."];
  if (status === 407)
    return ["connection", "The proxy wants a user name and password. Put them in SERVICENOW_PROXY."];
  if (status === 408) return ["timeout", "The request took too long to arrive. Try again."];
  if (status === 409) return ["conflict", "The record changed meanwhile. Read it again, then decide."];
  if (status === 413 || status === 414)
    return ["rejected", "The request is too long for the instance. Send less."];
  if (status === 429) return ["rate_limited", `The instance is limiting requests. Try again ${wait}.`];
  if (status >= 500) return ["unavailable", `The instance has trouble of its own. Try again ${wait}.`];
  return ["rejected", "Correct the request and call again."];
}

/** A page or broken body that came with a success status. */
function disguisedFailure(text: string, isJson: boolean, details: FailureDetails): Failure {
  const answered = `The instance answered HTTP ${details.status}`;
  if (/Transaction cancelled/i.test(details.reason ?? text.slice(-600))) {
    const reason = "the instance cancelled the transaction at its time limit";
    return new Inconclusive(
      "timeout",
      `${answered}, but ${reason}, so the result is incomplete. Narrow the query.`,
      { ...details, reason },
    );
  }
  if (!isJson && !text.trimStart().startsWith("{")) {
    if (/hibernating/i.test(text)) {
      return new Failure(
        "unavailable",
        "The instance is hibernating. Wake it at developer.servicenow.com, then try again.",
        details,
      );
    }
    if (/type=["']?password|login\.do|SAMLRequest|<title>[^<]{0,80}(log ?in|sign ?in)/i.test(text)) {
      return new Failure(
        "unauthorized",
        `${answered} with a login page instead of data. Check the credentials; single sign-on may stand in front of the API.`,
        details,
      );
    }
  }
  const reason = isJson
    ? `the body holds no result (${details.reason ?? "no reason given"})`
    : "the body is cut off or is not JSON";
  return new Inconclusive(
    "unexpected_response",
    `${answered}, but ${reason}. Try again, and check SERVICENOW_INSTANCE_URL and SERVICENOW_BASE_PATH.`,
    { ...details, reason },
  );
}

/** The `result` of a response, or the failure that it stands for, whatever its status claims. */
export function resultOf(
  response: Reply,
  text: string,
  context: { now: number; signInAdvice: string },
): unknown {
  const { status, headers } = response;
  const body = parseJson(text);
  const isSuccessStatus = status >= 200 && status < 300 && status !== 202;
  if (isSuccessStatus && body && "result" in body && !body.error && body.status !== "failure")
    return body.result;

  const details: FailureDetails = {
    status,
    reason: isSuccessStatus && !body ? undefined : reasonIn(body, text),
    transactionId: headers.get("x-transaction-id") ?? undefined,
    transient: [202, 429, 502, 503, 504].includes(status),
    retryAfterMs: retryAfterMs(headers, context.now),
  };
  if (isSuccessStatus) throw disguisedFailure(text, body !== undefined, details);
  const [code, advice] = statusAdvice(details, context.signInAdvice);
  const answered = `HTTP ${status}${details.reason ? ` (${details.reason})` : ""}`;
  // ServiceNow marks its own errors. Gateways answer an unknown route with 404, or some with 403.
  const isForeign = body?.status !== "failure";
  let message = `The instance answered ${answered}. ${isForeign && status === 404 ? WRONG_ROUTE : advice}`;
  if (isForeign && status === 403) message += ` ${WRONG_ROUTE}`;
  throw status >= 500
    ? new Inconclusive(code, message, { ...details, reason: `the instance answered ${answered}` })
    : new Failure(code, message, details);
}

/** Tokens, a revocation's empty answer or an OAuth error, as against a page or an outage. */
export function isOauthAnswer(status: number, text: string): boolean {
  const body = parseJson(text);
  if (status === 200) return text.trim() === "" || (body !== undefined && typeof body.error !== "object");
  return (status === 400 || status === 401) && typeof body?.error === "string";
}
