import { once } from "node:events";
import { createServer as createHttpServer, type IncomingMessage, type ServerResponse } from "node:http";
import { createServer as createHttpsServer, type ServerOptions } from "node:https";
import type { Socket } from "node:net";
import { buffer } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import { constants, createGzip } from "node:zlib";
import type { Simulator } from "./simulator.ts";

const HOST = "127.0.0.1";
// Roomy enough that an over-long URL gets the instance's 414, not Node's 431.
const SERVER_OPTIONS = { maxHeaderSize: 1_048_576, keepAliveTimeout: 20_000 };

interface ListenOptions {
  port?: number;
  tls?: Pick<ServerOptions, "key" | "cert" | "ca" | "requestCert">;
}

interface Listener {
  url: string;
  /** Sockets accepted so far. */
  connections(): number;
  close(): Promise<void>;
}

async function relay(
  simulator: Simulator,
  origin: string,
  incoming: IncomingMessage,
  outgoing: ServerResponse,
) {
  const callerGone = new AbortController();
  outgoing.once("close", () => callerGone.abort());
  const body = await buffer(incoming);
  const response = await simulator.fetch(`${origin}${incoming.url}`, {
    method: incoming.method,
    headers: Object.entries(incoming.headers).map(([name, value]) => [name, String(value)]),
    body: body.length > 0 ? body : undefined,
    signal: callerGone.signal,
  });
  const compresses = response.body !== null && /\bgzip\b/.test(String(incoming.headers["accept-encoding"]));
  outgoing.writeHead(response.status, {
    ...Object.fromEntries(response.headers),
    "set-cookie": response.headers.getSetCookie(),
    ...(compresses && { "content-encoding": "gzip" }),
  });
  if (!response.body) outgoing.end();
  // Flushing each chunk lets the first half of a stalled body reach the caller.
  else if (compresses) await pipeline(response.body, createGzip({ flush: constants.Z_SYNC_FLUSH }), outgoing);
  else await pipeline(response.body, outgoing);
}

/** Serves a simulator on the loopback interface. */
export async function listen(simulator: Simulator, options: ListenOptions = {}): Promise<Listener> {
  const server = options.tls
    ? createHttpsServer({ ...SERVER_OPTIONS, ...options.tls })
    : createHttpServer(SERVER_OPTIONS);
  const sockets = new Set<Socket>();
  let accepted = 0;
  server.on("connection", (socket: Socket) => {
    accepted++;
    sockets.add(socket);
    socket.once("close", () => sockets.delete(socket));
  });
  await once(server.listen(options.port ?? 0, HOST), "listening");
  const address = server.address();
  const url = `${options.tls ? "https" : "http"}://${HOST}:${typeof address === "object" ? address?.port : address}`;
  server.on("request", (incoming: IncomingMessage, outgoing: ServerResponse) => {
    relay(simulator, url, incoming, outgoing).catch(() => incoming.socket.destroy());
  });
  return {
    url,
    connections: () => accepted,
    close: () =>
      new Promise((resolve) => {
        server.close(() => resolve());
        for (const socket of sockets) socket.destroy();
      }),
  };
}
