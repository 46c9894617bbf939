import { STATUS_CODES } from "node:http";
import { canReadRow } from "../access.ts";
import { type Answer, type Call, failure, htmlPage, JSON_TYPE, result } from "../api/call.ts";
import { presenter } from "../api/present.ts";
import { tableOf } from "../instance.ts";
import { apiDenied, Refusal, recordNotFound } from "../refusal.ts";
import type { Fault } from "./faults.ts";

const CANCELLED = "Transaction cancelled: maximum execution time exceeded";
const CHUNK_BYTES = 65_536;

export function notAuthenticated(): Refusal {
  return new Refusal(401, "User is not authenticated", "Required to provide Auth information");
}

export function statusAnswer(status: number): Answer {
  const usual: Record<number, Refusal> = {
    401: notAuthenticated(),
    403: apiDenied(),
    404: recordNotFound(),
    429: new Refusal(
      429,
      "Rate limit exceeded",
      "Rate limit of 100 requests per hour for Table API exceeded",
    ),
  };
  return failure(usual[status] ?? new Refusal(status, STATUS_CODES[status] ?? "Error"));
}

function* firstHalf({ body = "" }: Answer): Iterable<Uint8Array> {
  // Of a streamed file only the first chunk is read, since the whole may be huge.
  const [bytes = new Uint8Array()] = typeof body === "string" ? [Buffer.from(body)] : body;
  yield bytes.subarray(0, Math.ceil(bytes.length / 2));
}

function* padded(size: number): Iterable<Uint8Array> {
  const [head, tail] = [Buffer.from('{"result":[{"description":"'), Buffer.from('"}]}')];
  const filler = Buffer.alloc(CHUNK_BYTES, "a");
  yield head;
  for (let left = size - head.length - tail.length; left > 0; left -= CHUNK_BYTES)
    yield filler.subarray(0, left);
  yield tail;
}

/** Status 200, some rows, a stray empty string, and only then the error. */
function cancelled(genuine: Answer): Answer {
  const isList = typeof genuine.body === "string" && genuine.body.startsWith('{"result":[');
  const rows: unknown[] = isList ? JSON.parse(String(genuine.body)).result : [];
  const body = JSON.stringify({
    result: [...rows.slice(0, Math.ceil(rows.length / 2)), ""],
    error: { message: CANCELLED, detail: `${CANCELLED}. Check logs for error trace.` },
    status: "failure",
  });
  return { status: 200, headers: { ...genuine.headers, ...JSON_TYPE }, body };
}

function wrongRecord(call: Call, genuine: Answer): Answer {
  const [, name = "", sysId] = /\/table\/([^/]+)(?:\/([^/]+))?$/.exec(call.path) ?? [];
  const table = call.instance.tables.get(name) ?? tableOf(call.instance, "incident");
  const mentioned = `${call.url.href} ${JSON.stringify(call.body)} ${genuine.body}`;
  const readable = table.rows.filter((row) => canReadRow(call, table.name, row));
  const other = readable.find((row) => !mentioned.includes(row.sys_id ?? "")) ?? readable[0];
  if (!other) return genuine;
  const record = presenter(call, table)(other);
  if (call.method === "GET" && !sysId) return result([record], 200, { "X-Total-Count": "1" });
  return result(record, call.method === "POST" ? 201 : 200);
}

/** What the caller gets in place of the genuine answer. `call` is absent if sign-in failed. */
export function spoil(fault: Fault, genuine: () => Answer, call: Call | undefined): Answer {
  switch (fault.kind) {
    case "status": {
      const usual = statusAnswer(fault.status);
      const headers = new Headers(usual.headers);
      for (const [name, value] of Object.entries(fault.headers ?? {})) headers.set(name, value);
      return { status: fault.status, headers: Object.fromEntries(headers), body: fault.body ?? usual.body };
    }
    case "hibernating":
      return htmlPage(200, "Instance Hibernating page", '<p class="instance-hibernating-page">Asleep.</p>');
    case "login-page":
      return htmlPage(200, "Log in | ServiceNow", '<form action="login.do"><input name="user_name"></form>');
    case "redirect":
      return { status: 302, headers: { Location: fault.location ?? "https://sso.example.com/login" } };
    case "discarded":
      return { status: 202, headers: {} };
    case "oversized":
      return { status: 200, headers: JSON_TYPE, body: padded(fault.bytes) };
    case "transaction-cancelled":
      return cancelled(genuine());
    case "wrong-record":
      return call ? wrongRecord(call, genuine()) : genuine();
    default: {
      const answer = genuine();
      return { ...answer, body: firstHalf(answer), stalls: fault.kind === "stall-body" };
    }
  }
}
