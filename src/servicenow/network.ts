import type { Settings } from "../config/schema.ts";
import { once } from "../core/once.ts";
import { directSend } from "./direct-send.ts";
import type { Send } from "./send.ts";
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

/** The real network. `send` is for the instance, and `fetch` for libraries that need the standard one. */
export function network(settings: Settings): { send: Send; fetch: Fetch } {
  const standard = once(() => undiciFetch(settings));
  const direct = once(() => directSend(trustFrom(settings).verified));
  const fetch: Fetch = async (url, init) => (await standard())(url, init);
  return { fetch, send: settings.PROXY ? fetch : async (url, outgoing) => direct()(url, outgoing) };
}
