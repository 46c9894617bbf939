import {
  isInitializeRequest,
  isJSONRPCResponse,
  type McpServer,
  WebStandardStreamableHTTPServerTransport as Transport,
} from "@modelcontextprotocol/server";
import { isObject } from "../../../servicenow/row.ts";
import type { Mailbox } from "./mailbox.ts";
import { askThrough, newSessionId, passAnswerOn, resumeSession } from "./stateless-sessions.ts";

const SESSION_HEADER = "mcp-session-id";

/** One HTTP request, and what it takes to answer it. */
export interface Exchange {
  person: string;
  body: unknown;
  newServer(): McpServer;
  /** Calls back once the answer has been sent, or the client has gone. */
  whenOver(callback: () => void): void;
}

const rpcError = (status: number, code: number, message: string) =>
  Response.json({ jsonrpc: "2.0", id: null, error: { code, message } }, { status });

async function connected(transport: Transport, server: McpServer): Promise<Transport> {
  await server.connect(transport);
  return transport;
}

function signalOf(whenOver: Exchange["whenOver"]): AbortSignal {
  const over = new AbortController();
  whenOver(() => over.abort());
  return over.signal;
}

/**
 * Serves clients from before 2026-07-28, which can be asked for approval only inside a session. No session is held in
 * memory, so any replica can serve any request: see `stateless-sessions.ts`.
 */
export class LegacyClients {
  readonly #openCalls = new Map<string, () => void>();

  constructor(private readonly mailbox: Mailbox) {}

  /** True if the body was an answer to a question, and is now on its way to the call that asked. */
  async passesOn(person: string, body: unknown): Promise<boolean> {
    if (!isJSONRPCResponse(body)) return false;
    await passAnswerOn(this.mailbox, person, body);
    return true;
  }

  async fetch(request: Request, exchange: Exchange): Promise<Response> {
    if (request.method !== "POST") return rpcError(405, -32000, "Method not allowed.");
    const { person, body, newServer, whenOver } = exchange;
    const session = request.headers.get(SESSION_HEADER);
    const transport = session
      ? await resumeSession(session, person, newServer())
      : await connected(new Transport(), newServer());
    if (!transport) return rpcError(404, -32001, "Session not found");
    whenOver(() => void transport.close());
    askThrough(this.mailbox, transport, person, signalOf(whenOver));
    if (session) await this.#allowCancelling(session, transport, exchange);
    const response = await transport.handleRequest(request, { parsedBody: body });
    if (isInitializeRequest(body) && response.ok)
      response.headers.set(SESSION_HEADER, newSessionId(person, body));
    return response;
  }

  /**
   * Such a client cancels in a request of its own, and leaves the call's stream open. Ending that stream frees the
   * caller's place and aborts the call.
   */
  async #allowCancelling(session: string, transport: Transport, { person, body, whenOver }: Exchange) {
    const { id, method, params } = isObject(body) ? body : {};
    if (method === "notifications/cancelled" && isObject(params)) {
      const address = [person, session, params.requestId];
      const cancel = this.#openCalls.get(JSON.stringify(address));
      if (cancel) cancel();
      // Without the store a call elsewhere sends no further write, so a lost notice does no harm.
      else await this.mailbox.post(address, true).catch(() => {});
    }
    if (!method || (typeof id !== "string" && typeof id !== "number")) return;
    const address = [person, session, id];
    const cancel = () => transport.closeSSEStream(id);
    this.#openCalls.set(JSON.stringify(address), cancel);
    whenOver(() => this.#openCalls.delete(JSON.stringify(address)));
    void this.mailbox.receive(address, signalOf(whenOver)).then((isCancelled) => isCancelled && cancel());
  }
}
