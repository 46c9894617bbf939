import type { IncomingMessage, ServerResponse } from "node:http";
import { finished } from "node:stream";
import { toNodeHandler } from "@modelcontextprotocol/node";
import {
  type AuthInfo,
  createMcpHandler,
  isLegacyRequest,
  ProtocolErrorCode,
} from "@modelcontextprotocol/server";
import type { Visitor } from "../../../auth/visitor.ts";
import type { Log } from "../../../core/log.ts";
import { isObject } from "../../../servicenow/row.ts";
import type { Store } from "../../../store/store.ts";
import { TOOLS } from "../../../tools/index.ts";
import type { Backend } from "../../backend.ts";
import { createServer, createToolServer } from "../../server.ts";
import { type Access, identify, lacksWriteScope } from "./access.ts";
import type { Admission } from "./admission.ts";
import { NOT_JSON, withBody } from "./body.ts";
import { inJsonIfNeeded } from "./json-answers.ts";
import { type Exchange, LegacyClients } from "./legacy-clients.ts";
import { Mailbox } from "./mailbox.ts";
import { sendJson } from "./refusal.ts";

/** The requests that reach the instance. An answer to a question must never wait behind the call that asked it. */
const WORK = ["tools/call", "resources/read", "completion/complete"];
const TOOLS_SUFFICE = ["tools/call", "tools/list", "ping"];
const READ_TOOLS = TOOLS.filter(({ effect }) => effect === "read").map(({ name }) => name);

export interface EndpointParts {
  access: Access;
  admission: Admission;
  backendFor(visitor: Visitor): Backend;
  /** Carries the answers and cancellations of older clients. Replicas share it, if they share any. */
  store: Store;
  log: Log;
}

const isWrite = ({ method, params }: Record<string, unknown>) =>
  method === "tools/call" && !(isObject(params) && READ_TOOLS.includes(String(params.name)));

/** `/mcp`, for clients of every revision. */
export function createEndpoint(parts: EndpointParts) {
  const { access, admission, backendFor, store, log } = parts;
  const onerror = ({ name }: Error) => log("debug", "protocol_error", { name });
  const exchangeIn = (authInfo?: AuthInfo) => authInfo?.extra?.exchange as Exchange;
  const modern = createMcpHandler(({ authInfo }) => exchangeIn(authInfo).newServer(), {
    onerror,
    legacy: "reject",
  });
  const legacy = new LegacyClients(new Mailbox(store));
  const toMcp = toNodeHandler(
    {
      async fetch(request, options = {}) {
        const exchange = exchangeIn(options.authInfo);
        return (await isLegacyRequest(request, exchange.body))
          ? inJsonIfNeeded(request, exchange.body, () => legacy.fetch(request, exchange))
          : modern.fetch(request, options);
      },
    },
    { onerror },
  );

  async function handle(request: IncomingMessage, response: ServerResponse) {
    const visitor = await identify(access, request.headers.authorization);
    const person = visitor.name ?? "";
    await admission.spend(person, 1);
    await withBody(admission, person, request, (body) => dispatch(visitor, request, response, body));
  }

  async function dispatch(
    visitor: Visitor,
    request: IncomingMessage,
    response: ServerResponse,
    body: unknown,
  ) {
    const person = visitor.name ?? "";
    if (body === NOT_JSON)
      return sendJson(response, 400, {
        jsonrpc: "2.0",
        error: { code: ProtocolErrorCode.ParseError, message: "The body is not JSON" },
      });
    if (await legacy.passesOn(person, body)) return void response.writeHead(202).end();
    const messages = [body].flat().filter(isObject);
    // A call in flight may be waiting for a person's answer, so answers are accepted even while the server stops.
    if (messages.length === 0 || messages.some(({ method }) => method)) admission.assertOpen();
    if (messages.length > 1) await admission.spend(person, messages.length - 1);
    if (!visitor.mayWrite && messages.some(isWrite)) throw lacksWriteScope(access);
    const work = messages.filter(({ method }) => WORK.includes(String(method))).length;
    admission.calls.take(person, work);
    const backend = { ...backendFor(visitor), userAgent: request.headers["user-agent"] };
    const needsOnlyTools = messages.every(({ method }) => TOOLS_SUFFICE.includes(String(method)));
    const exchange: Exchange = {
      person,
      body,
      newServer: () => (needsOnlyTools ? createToolServer(backend) : createServer(backend)),
      whenOver: (callback) => finished(response, callback),
    };
    // The caller's token goes no further than here.
    const auth: AuthInfo = { token: "", clientId: "", scopes: [], extra: { exchange } };
    await toMcp(Object.assign(request, { auth }), response, body).finally(() =>
      admission.calls.release(person, work),
    );
  }

  return {
    handle,
    close: () => modern.close(),
  };
}
