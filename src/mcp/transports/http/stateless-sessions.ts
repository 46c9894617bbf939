// Sessions for clients from before 2026-07-28 that any replica can serve. What the client said of itself travels in
// its session id, and its answer to an approval reaches the replica that asked through the store.
import { randomUUID } from "node:crypto";
import {
  type InitializeRequest,
  isJSONRPCRequest,
  type McpServer,
  WebStandardStreamableHTTPServerTransport as Transport,
} from "@modelcontextprotocol/server";
import { fingerprint } from "../../../core/fingerprint.ts";
import { parseJson } from "../../../servicenow/response.ts";
import { isObject } from "../../../servicenow/row.ts";
import { VIEW_EXTENSIONS } from "../../views.ts";
import type { Mailbox } from "./mailbox.ts";

/** Proxies refuse long headers. */
const MAX_DESCRIPTION = 1000;

/** The id is not secret: one that a person forges describes only a client of their own. */
const idOf = (person: string, unique: string, description: string) =>
  [unique, description, fingerprint(person, unique, description).slice(0, 16)].join(".");

export function newSessionId(person: string, initialize: InitializeRequest): string {
  const { protocolVersion, capabilities, clientInfo } = initialize.params;
  const { elicitation, extensions = {} } = capabilities;
  const describe = (used: object) =>
    Buffer.from(
      JSON.stringify({
        protocolVersion: protocolVersion.slice(0, 20),
        clientInfo: { name: clientInfo.name.slice(0, 60), version: clientInfo.version.slice(0, 30) },
        capabilities: used,
      }),
    ).toString("base64url");
  const ours = Object.entries(extensions).filter(([name]) => name in VIEW_EXTENSIONS);
  const description = describe({ elicitation, extensions: Object.fromEntries(ours) });
  return idOf(person, randomUUID(), description.length <= MAX_DESCRIPTION ? description : describe({}));
}

/** A transport for one request, whose server has heard the client's `initialize` again. Undefined for a wrong id. */
export async function resumeSession(
  id: string,
  person: string,
  server: McpServer,
): Promise<Transport | undefined> {
  const [unique = "", description = ""] = id.split(".");
  if (id !== idOf(person, unique, description)) return undefined;
  const params = parseJson(Buffer.from(description, "base64url").toString());
  const transport = new Transport({ sessionIdGenerator: () => id });
  await server.connect(transport);
  const opened = await transport.handleRequest(
    new Request("http://localhost/mcp", {
      method: "POST",
      headers: { "content-type": "application/json", accept: "application/json, text/event-stream" },
    }),
    { parsedBody: { jsonrpc: "2.0", id: 0, method: "initialize", params } },
  );
  await opened.text();
  return opened.ok ? transport : undefined;
}

/**
 * Every server numbers its questions from 0, so an answer to one could pass for the answer to another. Each
 * question therefore goes out under an id of its own, at which its answer is awaited.
 */
export function askThrough(mailbox: Mailbox, transport: Transport, person: string, until: AbortSignal) {
  const send = transport.send.bind(transport);
  transport.send = (message, options) => {
    if (!isJSONRPCRequest(message)) return send(message, options);
    const id = randomUUID();
    void mailbox.receive([person, id], until).then((result) => {
      if (isObject(result)) transport.onmessage?.({ jsonrpc: "2.0", id: message.id, result });
    });
    return send({ ...message, id }, options);
  };
}

/** Only the yes or no is stored. Anything else, an error included, counts as a question left unanswered. */
export function passAnswerOn(mailbox: Mailbox, person: string, { id, result }: Record<string, unknown>) {
  const { action, content } = isObject(result) ? result : {};
  return mailbox.post(
    [person, id],
    action === "accept"
      ? { action, content: { approve: isObject(content) && content.approve === true } }
      : { action: action === "decline" ? action : "cancel" },
  );
}
