import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { setTimeout as delay } from "node:timers/promises";
import { hostHeaderValidation, originValidation } from "@modelcontextprotocol/node";
import { localhostAllowedHostnames } from "@modelcontextprotocol/server";
import { SECOND } from "../../../core/clock.ts";
import { Failure, orFailure } from "../../../core/failure.ts";
import { assertMayScrape, METADATA_PATH, resourceMetadata } from "./access.ts";
import { receiveAlerts } from "./alerts.ts";
import { createEndpoint, type EndpointParts } from "./endpoint.ts";
import type { Metrics } from "./metrics.ts";
import { HttpRefusal, sendJson } from "./refusal.ts";

/** Longer than a load balancer's, so that it never sends on a connection that we are closing. */
const KEEP_ALIVE = 75 * SECOND;
const DRAIN_LIMIT = 90 * SECOND;

interface HttpParts extends EndpointParts {
  host: string;
  port: number;
  publicUrl?: string;
  metrics: Metrics;
  asksForApproval: boolean;
}

/** For a page on an origin that the guards have let through. A browser asks first, with OPTIONS and no token. */
function allowOrigin({ headers }: IncomingMessage, response: ServerResponse) {
  if (!headers.origin) return;
  response.setHeaders(
    new Map([
      ["access-control-allow-origin", headers.origin],
      ["access-control-allow-methods", "POST"],
      ["access-control-allow-headers", headers["access-control-request-headers"] ?? ""],
      ["access-control-expose-headers", "mcp-session-id, www-authenticate, retry-after"],
      ["vary", "origin"],
    ]),
  );
}

export async function serveOverHttp(parts: HttpParts): Promise<{ port: number; drain(): Promise<void> }> {
  const { access, admission, log, metrics, publicUrl } = parts;
  const hostnames = [...localhostAllowedHostnames(), ...(publicUrl ? [new URL(publicUrl).hostname] : [])];
  const guards = [hostHeaderValidation(hostnames), originValidation(hostnames)];
  const endpoint = createEndpoint(parts);

  async function route(path: string, request: IncomingMessage, response: ServerResponse) {
    // Probes come to a replica's own address, so they pass before Host is checked.
    if (path === "/healthz") return sendJson(response, 200, { status: "ok" });
    if (path === "/metrics") {
      await assertMayScrape(access, request);
      metrics.inFlight.set(admission.calls.total);
      return void response
        .writeHead(200, { "content-type": metrics.registry.contentType })
        .end(await metrics.registry.metrics());
    }

    if (path === "/readyz") {
      admission.assertOpen();
      const provider = access.oauth && (await orFailure(access.oauth.ready()));
      if (provider instanceof Failure) throw new HttpRefusal(503, "unavailable", provider.message);
      return sendJson(response, 200, { status: "ready" });
    }
    const metadata = [METADATA_PATH, `${METADATA_PATH}/mcp`].includes(path) && resourceMetadata(access);
    if (metadata) return sendJson(response, 200, metadata, { "access-control-allow-origin": "*" });
    if (path !== "/mcp" && path !== "/alerts")
      throw new HttpRefusal(404, "not_found", "MCP is served at /mcp");
    if (!guards.every((guard) => guard(request, response))) return;
    if (path === "/alerts") return receiveAlerts(parts, request, response);
    allowOrigin(request, response);
    if (request.method === "OPTIONS") return void response.writeHead(204).end();
    await endpoint.handle(request, response);
  }

  const server = createServer(
    { keepAliveTimeout: KEEP_ALIVE, requestTimeout: 30 * SECOND },
    async (request, response) => {
      const path = (request.url ?? "").replace(/\/?(\?.*)?$/, "");
      try {
        await route(path, request, response);
      } catch (error) {
        const refusal =
          error instanceof HttpRefusal
            ? error
            : new HttpRefusal(500, "server_error", "The server met a fault of its own");
        if (refusal !== error && !request.destroyed) log("error", "fault", { name: (error as Error).name });
        if (response.headersSent) response.destroy();
        else {
          // The rest of an unread body would be taken for the next request.
          const headers = request.complete ? refusal.headers : { ...refusal.headers, connection: "close" };
          sendJson(
            response,
            refusal.status,
            { error: refusal.error, error_description: refusal.message },
            headers,
          );
        }
      }
      if (path === "/mcp" || path === "/alerts")
        log(response.statusCode < 400 ? "debug" : "info", "http", { status: response.statusCode });
    },
  );
  server.listen(parts.port, parts.host);
  await once(server, "listening");

  return {
    port: (server.address() as AddressInfo).port,
    /** Takes no more work, and ends once the calls in flight have been answered. */
    async drain() {
      admission.isDraining = true;
      const close = () => new Promise((resolve) => server.close(resolve));
      // A closed port sends the balancer straight on to another replica, but would shut out answers to approvals.
      const closing = parts.asksForApproval ? undefined : close();
      const deadline = Date.now() + DRAIN_LIMIT;
      while (admission.calls.total > 0 && Date.now() < deadline) await delay(20);
      const closed = closing ?? close();
      await endpoint.close();
      server.closeIdleConnections();
      await Promise.race([closed, delay(SECOND, undefined, { ref: false })]);
      server.closeAllConnections();
    },
  };
}
