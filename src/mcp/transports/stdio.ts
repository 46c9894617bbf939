import { PassThrough } from "node:stream";
import { StdioServerTransport, serveStdio } from "@modelcontextprotocol/server/stdio";
import split from "split2";
import { parseJson } from "../../servicenow/response.ts";
import type { Backend } from "../backend.ts";
import { createServer } from "../server.ts";
import { withNullsOmitted } from "./nulls.ts";

/** Time for calls that closing aborted to write their last audit line. */
const WIND_DOWN_MS = 500;

function tidied(line: string): string {
  const message = line.includes("null") ? parseJson(line) : undefined;
  return `${message === undefined ? line : JSON.stringify(withNullsOmitted(message))}\n`;
}

export function serveOverStdio(backend: Backend) {
  const bytes = new PassThrough();
  process.stdin.pipe(split(tidied)).pipe(bytes);
  serveStdio(() => createServer(backend), {
    transport: new StdioServerTransport(bytes),
    onerror: ({ name }) => backend.log("warn", "protocol_error", { name }),
  });
  // A shared fetch of metadata belongs to no call, and could keep the process alive until it times out.
  process.stdin.once("end", () => setTimeout(() => process.exit(), WIND_DOWN_MS).unref());
}
