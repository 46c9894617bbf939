// Node's own HTTP client. Loading a `fetch` would add a quarter to the time to the first answer, and 30 MB.
import type { IncomingMessage } from "node:http";
import { SECOND } from "../core/clock.ts";
import type { Reply, Send } from "./send.ts";
import type { Trust } from "./tls.ts";

// An `import` would read every export, and on newer Node one of them loads `fetch`.
const http = process.getBuiltinModule("node:http");
const https = process.getBuiltinModule("node:https");
const zlib = process.getBuiltinModule("node:zlib");

/** Shorter than servers wait, so that a write is not sent on a connection that the other end is closing. */
const IDLE_TIMEOUT = 4 * SECOND;
/** A connection that never opens must fail as such: a write on it has certainly not been stored. */
const CONNECT_TIMEOUT = 10 * SECOND;

/** An empty or cut-off body is left to its reader to judge, as a `fetch` does. */
function unzipped(message: IncomingMessage) {
  const gunzip = zlib.createGunzip({ finishFlush: zlib.constants.Z_SYNC_FLUSH, chunkSize: 64 * 1024 });
  // `pipeline` does the same, at a twentieth of a whole call's time.
  message.on("error", (error) => gunzip.destroy(error));
  gunzip.on("error", () => {}).on("close", () => message.destroy());
  return message.pipe(gunzip);
}

function replyOf(message: IncomingMessage): Reply {
  const { statusCode = 0, headers } = message;
  return {
    status: statusCode,
    headers: {
      get: (name) => headers[name]?.toString() ?? null,
      getSetCookie: () => headers["set-cookie"] ?? [],
    },
    body: headers["content-encoding"] === "gzip" ? unzipped(message) : message,
  };
}

export function directSend(verified: Trust["verified"]): Send {
  const pooling = { keepAlive: true, timeout: IDLE_TIMEOUT };
  const secure = {
    client: https,
    agent: new https.Agent({ ...pooling, ...verified }),
    opened: "secureConnect",
  };
  const plain = { client: http, agent: new http.Agent(pooling), opened: "connect" };
  return (url, { method, headers, body, signal }) =>
    new Promise((resolve, reject) => {
      const { client, agent, opened } = url.startsWith("https:") ? secure : plain;
      const options = { method, agent, signal, headers: { ...headers, "accept-encoding": "gzip" } };
      const request = client.request(url, options, (message) => resolve(replyOf(message)));
      request.on("error", reject).on("socket", (socket) => {
        if (request.reusedSocket) return;
        const late = () => request.destroy(Object.assign(new Error(), { code: "CONNECT_TIMEOUT" }));
        const timer = setTimeout(late, CONNECT_TIMEOUT).unref();
        socket.once(opened, () => clearTimeout(timer));
      });
      request.end(body);
    });
}
