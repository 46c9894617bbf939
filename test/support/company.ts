import { spawn } from "node:child_process";
import { generateKeyPairSync } from "node:crypto";
import { once } from "node:events";
import { connect, createServer } from "node:net";
import { setTimeout as delay } from "node:timers/promises";
import { chromium } from "playwright-core";
import { createSimulator, listen } from "../../src/simulator/index.ts";
import { findProgram, privateCa, tempFile } from "./files.ts";

export const CHROMIUM = findProgram("chromium", "chromium-browser");
export const TINYPROXY = findProgram("tinyproxy");
export const CLIENT = { id: "mcp-app", secret: "PLANTED-client-secret" };

export async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await new Promise((resolve) => server.close(resolve));
  return port;
}

export async function untilListening(port) {
  for (let tries = 0; tries < 400; tries++) {
    const socket = connect(port, "127.0.0.1");
    const isUp = await once(socket, "connect").then(
      () => true,
      () => false,
    );
    socket.destroy();
    if (isUp) return;
    await delay(25);
  }
  throw new Error(`nothing listens on port ${port}`);
}

export async function openBrowser(t) {
  const browser = await chromium.launch({
    executablePath: CHROMIUM,
    args: ["--disable-background-networking", "--disable-component-update", "--disable-sync"],
  });
  t.after(() => browser.close());
  return browser;
}

/** A real proxy that wants a password, and tunnels only to the one port. */
export async function startProxy(t, allowedPort) {
  const port = await freePort();
  const config = tempFile(
    "tinyproxy.conf",
    `Port ${port}\nListen 127.0.0.1\nBasicAuth staff PLANTED-proxy\nConnectPort ${allowedPort}\nLogLevel Connect\n`,
  );
  const child = spawn(TINYPROXY, ["-d", "-c", config], { stdio: "ignore" });
  t.after(() => child.kill("SIGKILL"));
  await untilListening(port);
  return { url: `http://staff:PLANTED-proxy@127.0.0.1:${port}`, child };
}

export function signingKey(type = "ec") {
  const { publicKey, privateKey } = generateKeyPairSync(type, { namedCurve: "P-256", modulusLength: 2048 });
  return {
    file: tempFile("jwt.key", privateKey.export({ type: "pkcs8", format: "pem" })),
    publicKey: publicKey.export({ type: "spki", format: "pem" }),
  };
}

/** Registers an OAuth application, and returns the settings for each way to sign in. */
export async function signInWays(sim, client = {}, key = signingKey()) {
  const { username, password, apiKey, accessToken, sysId } = sim.account;
  const REDIRECT_URI = `http://127.0.0.1:${await freePort()}/callback`;
  const grants = ["client_credentials", "password", "authorization_code", "jwt_bearer"];
  sim.addOauthClient({
    ...CLIENT,
    grants,
    userName: username,
    redirectUri: REDIRECT_URI,
    jwtKey: { id: "k1", publicKey: key.publicKey },
    ...client,
  });
  const none = { USERNAME: "", PASSWORD: "", TOKEN_STORE: "file" };
  const app = { ...none, CLIENT_ID: CLIENT.id, CLIENT_SECRET: CLIENT.secret };
  return {
    basic: { USERNAME: username, PASSWORD: password },
    bearer: { ...none, ACCESS_TOKEN: accessToken },
    api_key: { ...none, API_KEY: apiKey },
    client_credentials: app,
    password: { ...app, USERNAME: username, PASSWORD: password },
    jwt_bearer: {
      ...app,
      USERNAME: sim.row("sys_user", sysId).email,
      JWT_KEY_FILE: key.file,
      JWT_KEY_ID: "k1",
    },
    authorization_code: { ...app, OAUTH_GRANT: "authorization_code", REDIRECT_URI },
  };
}

/** The simulator on a socket, over HTTPS with a private CA if asked. */
export async function serveInstance(t, { https = false, client, ...options } = {}) {
  const sim = createSimulator(options);
  const ca = https ? privateCa() : undefined;
  const server = await listen(sim, { tls: ca?.issue("server") });
  t.after(() => server.close());
  return {
    sim,
    server,
    base: { INSTANCE_URL: server.url, CA_FILE: ca?.file },
    ways: await signInWays(sim, client),
  };
}

/** What a browser would do with the consent page: the address that it is sent back to. */
export async function consent(sim, address, { username, password } = sim.account, decision = "allow") {
  const body = new URLSearchParams({
    ...Object.fromEntries(new URL(address).searchParams),
    user_name: username,
    user_password: password,
    decision,
  });
  const headers = { "content-type": "application/x-www-form-urlencoded" };
  return (
    await sim.fetch(address.replace(/\?.*/, ""), { method: "POST", body: String(body), headers })
  ).headers.get("location");
}
