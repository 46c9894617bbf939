import type { Viewer } from "../instance.ts";
import type { Refusal } from "../refusal.ts";

export interface LoggedRequest {
  method: string;
  path: string;
  params: Record<string, string>;
  /** Names are in lower case. */
  headers: Record<string, string>;
  /** Parsed JSON, or else the raw bytes. */
  body?: unknown;
  user?: string;
}

/** An authenticated request. */
export interface Call extends Viewer, LoggedRequest {
  url: URL;
  bytes: Uint8Array;
}

export interface Answer {
  status: number;
  headers: Record<string, string>;
  body?: string | Iterable<Uint8Array>;
  /** The connection stays open and silent once the body is sent. */
  stalls?: boolean;
}

export const JSON_TYPE = { "Content-Type": "application/json;charset=UTF-8" };

export function result(value: unknown, status = 200, headers: Record<string, string> = {}): Answer {
  return { status, headers: { ...JSON_TYPE, ...headers }, body: JSON.stringify({ result: value }) };
}

export function failure({ status, summary, detail }: Refusal): Answer {
  const headers = {
    ...JSON_TYPE,
    ...(status === 401 && { "WWW-Authenticate": 'BASIC realm="Service-now"' }),
  };
  return {
    status,
    headers,
    body: JSON.stringify({ error: { message: summary, detail }, status: "failure" }),
  };
}

export function htmlPage(status: number, title: string, content: string): Answer {
  return {
    status,
    headers: { "Content-Type": "text/html;charset=UTF-8" },
    body: `<!DOCTYPE html>\n<html><head><title>${title}</title></head><body>${content}</body></html>`,
  };
}

export function listParam(call: Call, name: string): string[] {
  return (call.params[name] ?? "")
    .split(",")
    .map((item) => item.trim())
    .filter(Boolean);
}

export function countParam(call: Call, name: string, fallback: number): number {
  const text = call.params[name] ?? "";
  return /^\d+$/.test(text) ? Number(text) : fallback;
}
