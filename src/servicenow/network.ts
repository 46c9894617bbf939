import type { Settings } from "../config/schema.ts";
import { readSettingFile } from "../config/setting-file.ts";
import { Failure } from "../core/failure.ts";
import { once } from "../core/once.ts";

export type Fetch = (url: string, init: RequestInit) => Promise<Response>;

function pem(settings: Settings, name: "CA_FILE" | "CLIENT_CERT_FILE" | "CLIENT_KEY_FILE") {
  const path = settings[name];
  if (!path) return undefined;
  const text = readSettingFile(`SERVICENOW_${name}`, path);
  if (!text.includes("-----BEGIN "))
    throw new Failure("config", `${path} (SERVICENOW_${name}) is not a PEM file.`);
  return text;
}

async function connect(settings: Settings): Promise<Fetch> {
  const [undici, tls] = await Promise.all([import("undici"), import("node:tls")]);
  const { Agent, ProxyAgent, fetch } = undici.default;
  const privateCa = pem(settings, "CA_FILE");
  const ca = privateCa && [...tls.rootCertificates, privateCa];
  const cert = pem(settings, "CLIENT_CERT_FILE");
  const key = pem(settings, "CLIENT_KEY_FILE");
  const pair = "SERVICENOW_CLIENT_CERT_FILE and SERVICENOW_CLIENT_KEY_FILE";
  if (!cert !== !key) throw new Failure("config", `Set both ${pair}, or neither.`);
  let secureContext: ReturnType<typeof tls.createSecureContext> | undefined;
  try {
    if (ca || cert) secureContext = tls.createSecureContext({ ca, cert, key });
  } catch {
    throw new Failure("config", `${pair} must be a certificate and its own, unencrypted key.`);
  }
  // Stated outright, so that NODE_TLS_REJECT_UNAUTHORIZED cannot turn verification off.
  const verified = { rejectUnauthorized: true, secureContext };
  const dispatcher = settings.PROXY
    ? new ProxyAgent({
        uri: settings.PROXY,
        requestTls: verified,
        proxyTls: { rejectUnauthorized: true, ca },
      })
    : new Agent({ connect: verified });
  return (url, init) => fetch(url, { ...(init as object), dispatcher }) as unknown as Promise<Response>;
}

/** The real network. The HTTP library loads with the first request, to keep start-up short. */
export function networkFetch(settings: Settings): Fetch {
  const connected = once(() => connect(settings));
  return async (url, init) => (await connected())(url, init);
}
