import type { Settings } from "../config/schema.ts";
import { once } from "../core/once.ts";

import { trustFrom } from "./tls.ts";

export type Fetch = (url: string, init: RequestInit) => Promise<Response>;

async function undiciFetch(settings: Settings): Promise<Fetch> {
  const { Agent, ProxyAgent, fetch } = (await import("undici")).default;
  const { ca, verified } = trustFrom(settings);
  const dispatcher = settings.PROXY
    ? new ProxyAgent({
        uri: settings.PROXY,
        requestTls: verified,
        proxyTls: { rejectUnauthorized: true, ca },
      })
    : new Agent({ connect: verified });
  return (url, init) => fetch(url, { ...(init as object), dispatcher }) as unknown as Promise<Response>;
}

/** The real network. The client is loaded by the first request. */
export function network(settings: Settings): Fetch {
  const client = once(() => undiciFetch(settings));
  return async (url, init) => (await client())(url, init);
}
