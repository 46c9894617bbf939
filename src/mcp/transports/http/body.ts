import type { IncomingMessage } from "node:http";
import { withNullsOmitted } from "../nulls.ts";
import type { Admission } from "./admission.ts";
import { HttpRefusal } from "./refusal.ts";

export const NOT_JSON = Symbol();
const MAX_BODY_BYTES = 4 * 1024 * 1024;

async function readBody(request: IncomingMessage, hold: (bytes: number) => void): Promise<unknown> {
  const tooLarge = () =>
    new HttpRefusal(413, "too_large", "The body is larger than 4 MB", { connection: "close" });
  if (Number(request.headers["content-length"]) > MAX_BODY_BYTES) throw tooLarge();
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of request.iterator({ destroyOnReturn: false })) {
    size += chunk.length;
    if (size > MAX_BODY_BYTES) throw tooLarge();
    hold(chunk.length);
    chunks.push(chunk);
  }
  try {
    return withNullsOmitted(JSON.parse(new TextDecoder().decode(Buffer.concat(chunks))));
  } catch {
    return NOT_JSON;
  }
}

/** Reads a POST's JSON, and counts its bytes against the person for as long as `work` has it. */
export async function withBody(
  admission: Admission,
  person: string,
  request: IncomingMessage,
  work: (body: unknown) => Promise<void>,
) {
  let heldBytes = 0;
  const hold = (bytes: number) => {
    admission.bodyBytes.take(person, bytes);
    heldBytes += bytes;
  };
  try {
    await work(request.method === "POST" ? await readBody(request, hold) : undefined);
  } finally {
    admission.bodyBytes.release(person, heldBytes);
  }
}
