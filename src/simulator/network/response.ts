import type { Answer } from "../api/call.ts";
import type { Instance } from "../instance.ts";
import { untilAborted } from "./waiting.ts";

const BODILESS_STATUSES = [204, 205, 304];

function streamOf(
  { body = "", stalls }: Answer,
  signal: AbortSignal | undefined,
): ReadableStream<Uint8Array> {
  const chunks = (typeof body === "string" ? [Buffer.from(body)] : body)[Symbol.iterator]();
  const cancellation = new AbortController();
  return new ReadableStream(
    {
      async pull(controller) {
        signal?.throwIfAborted();
        const next = chunks.next();
        if (!next.done) controller.enqueue(next.value);
        else if (stalls) await untilAborted(signal && AbortSignal.any([signal, cancellation.signal]));
        else controller.close();
      },
      cancel() {
        cancellation.abort();
        chunks.return?.();
      },
    },
    // Nothing is produced until it is read, so that a test can see how much of a file was wanted.
    { highWaterMark: 0 },
  );
}

export function toResponse(
  instance: Instance,
  answer: Answer,
  isLoggedIn: boolean,
  signal: AbortSignal | undefined,
): Response {
  const headers = new Headers({
    Date: new Date(instance.now()).toUTCString(),
    Server: "ServiceNow",
    "Cache-Control": "no-cache,no-store,must-revalidate,max-age=-1",
    "X-Is-Logged-In": String(isLoggedIn),
    "X-Transaction-ID": instance.noise.sysId().slice(0, 12),
  });
  headers.append("Set-Cookie", `JSESSIONID=${instance.noise.sysId().toUpperCase()}; Path=/; HttpOnly`);
  headers.append("Set-Cookie", `glide_user_route=glide.${instance.noise.sysId()}; Path=/; HttpOnly`);
  for (const [name, value] of Object.entries(answer.headers)) headers.set(name, value);
  const hasBody = answer.body !== undefined && !BODILESS_STATUSES.includes(answer.status);
  return new Response(hasBody ? streamOf(answer, signal) : null, { status: answer.status, headers });
}
