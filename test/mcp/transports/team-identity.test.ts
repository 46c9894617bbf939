import assert from "node:assert/strict";
import { generateKeyPairSync } from "node:crypto";
import { test } from "node:test";
import { auth } from "@modelcontextprotocol/client";
import { UnsecuredJWT } from "jose";
import { freePort } from "../../support/company.ts";
import { unless } from "../../support/files.ts";
import {
  ASSISTANT,
  connectAs,
  NGINX,
  post,
  startCompany,
  startNginx,
  startReplica,
} from "../../support/team.ts";

const needsNginx = { skip: unless(NGINX, "nginx") };

async function company(t, more = {}) {
  const port = await freePort();
  const setting = await startCompany(t, `http://127.0.0.1:${port}`);
  return {
    ...setting,
    ...(await startReplica(t, { ...setting.settings, ...more }, ["--port", String(port)])),
  };
}

/** Fills in the provider's own login and consent forms, and returns the address that they lead back to. */
async function signInAt(address, login) {
  const cookies = new Map();
  let [url, form] = [new URL(address), undefined];
  while (!url.href.startsWith(ASSISTANT.redirect_uris[0])) {
    const response = await fetch(url, {
      method: form ? "POST" : "GET",
      body: form,
      redirect: "manual",
      headers: { cookie: [...cookies.values()].join("; ") },
    });
    for (const cookie of response.headers.getSetCookie())
      cookies.set(cookie.split("=")[0], cookie.split(";")[0]);
    const location = response.headers.get("location");
    const page = await response.text();
    form = location
      ? undefined
      : new URLSearchParams({ prompt: /name="prompt" value="(\w+)"/.exec(page)[1], login, password: "any" });
    url = new URL(location ?? url, url);
  }
  return url;
}

test(
  "the SDK's client, pre-registered, finds the provider through nginx, signs in and acts as the person",
  needsNginx,
  async (t) => {
    const port = await freePort();
    const serverUrl = `http://127.0.0.1:${port}/mcp`;
    const { sim, settings } = await startCompany(t, new URL(serverUrl).origin);
    sim.addAccount({ userName: "priya.nair" });
    const replicas = await Promise.all([1, 2].map(() => startReplica(t, settings)));
    await startNginx(
      t,
      port,
      replicas.map((replica) => replica.port),
    );
    const kept = {};
    const keep = (name) => (value) => void Object.assign(kept, { [name]: value });
    const authProvider = {
      redirectUrl: ASSISTANT.redirect_uris[0],
      clientMetadata: ASSISTANT,
      clientInformation: () => ASSISTANT,
      tokens: () => kept.tokens,
      saveTokens: keep("tokens"),
      codeVerifier: () => kept.verifier,
      saveCodeVerifier: keep("verifier"),
      discoveryState: () => kept.discovery,
      saveDiscoveryState: keep("discovery"),
      redirectToAuthorization: keep("address"),
    };
    const connect = () => connectAs(t, serverUrl, undefined, { transport: { authProvider } });
    await assert.rejects(connect(), /Unauthorized/i);
    const consentTo = async (scope) => {
      assert.equal(kept.address.searchParams.get("scope"), scope);
      const { searchParams } = await signInAt(kept.address, "priya.nair");
      const answer = { serverUrl, authorizationCode: searchParams.get("code"), iss: searchParams.get("iss") };
      assert.equal(await auth(authProvider, answer), "AUTHORIZED");
    };
    await consentTo("incidents.read");
    const reader = await connect();
    await reader.ok("list_incidents", { limit: 1 });
    await assert.rejects(reader.call("create_incident", { short_description: "As myself" }), /Unauthorized/i);
    await consentTo("incidents.read incidents.write");
    assert.equal(
      (await (await connect()).ok("create_incident", { short_description: "As myself" })).data.sys_created_by,
      "priya.nair",
    );
    assert.ok(
      !JSON.stringify(
        sim.requests.map(({ headers, body }) => [
          headers,
          String(body && Buffer.from(body instanceof Uint8Array ? body : "")),
        ]),
      ).includes(kept.tokens.access_token),
    );
    assert.equal((await fetch(new URL("/metrics", serverUrl))).status, 404);
  },
);

test("each kind of bad token gets its own refusal, and none reaches the instance", async (t) => {
  const { sim, mint, url, origin, issuer } = await company(t);
  const user = "alex.morgan";
  const cases = [
    [
      undefined,
      401,
      /^Bearer realm="[^"]+", scope="incidents.read", resource_metadata="http.*protected-resource\/mcp"$/,
    ],
    ["opaque", 401, /invalid_token.*not a JWT/],
    [new UnsecuredJWT({ iss: issuer, aud: url, upn: user }).encode(), 401, /invalid_token/],
    [await mint(user, { exp: 1_700_000_000 }), 401, /invalid_token.*expired/],
    [await mint(user, { exp: undefined }), 401, /invalid_token.*exp claim/],
    [
      await mint(user, {}, generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey),
      401,
      /invalid_token.*signature/,
    ],
    [await mint(user, { aud: "https://other.invalid/mcp" }), 401, /invalid_token.*aud claim/],
    [await mint(user, { iss: "https://other.invalid" }), 401, /invalid_token.*iss claim/],
    [await mint(user, { upn: undefined }), 401, /invalid_token.*names the user/],
    [await mint(user, { scope: "openid" }), 403, /insufficient_scope.*incidents.read/],
  ];
  for (const [token, status, pattern] of cases) {
    const response = await post(url, token);
    assert.equal(response.status, status);
    assert.match(response.headers.get("www-authenticate"), pattern);
  }
  const reader = await mint(user, { scope: undefined, scp: ["incidents.read"] });
  const create = { name: "create_incident", arguments: { short_description: "x" } };
  assert.match(
    (await post(url, reader, create)).headers.get("www-authenticate"),
    /insufficient_scope.*incidents.write/,
  );
  assert.equal(
    (
      await post(url, reader, undefined, {
        body: JSON.stringify([{ jsonrpc: "2.0", id: 1, method: "tools/call", params: create }]),
      })
    ).status,
    403,
  );
  assert.deepEqual(sim.requests, []);
  assert.match(await (await post(url, reader)).text(), /1 of 300/);
  const metadata = await (await fetch(`${origin}/.well-known/oauth-protected-resource/mcp`)).json();
  assert.deepEqual([metadata.resource, metadata.authorization_servers], [url, [issuer]]);
});

test("an admin or a stranger is told why ServiceNow will not have them", async (t) => {
  const { sim, mint, url } = await company(t);
  sim.addAccount({ userName: "boss", roles: ["admin"] });
  await (await connectAs(t, url, await mint("boss"))).fails(
    "unauthorized",
    "list_incidents",
    {},
    /users with the admin role/,
  );
  await (await connectAs(t, url, await mint("nobody"))).fails(
    "unauthorized",
    "list_incidents",
    {},
    /User field/,
  );
});

test("without its provider a replica is not ready, and does not blame the token", async (t) => {
  const { mint, url, origin } = await company(t, { OIDC_ISSUER: `http://127.0.0.1:${await freePort()}` });
  assert.deepEqual(
    [(await fetch(`${origin}/readyz`)).status, (await post(url, await mint("alex.morgan"))).status],
    [503, 503],
  );
});

test("someone who is told to back off holds no place that others need", async (t) => {
  const { sim, mint, url } = await company(t, { MAX_INSTANCE_REQUESTS: 1, TIMEOUT: 300 });
  sim.addAccount({ userName: "priya.nair" });
  const [throttled, other] = [
    await connectAs(t, url, await mint("alex.morgan")),
    await connectAs(t, url, await mint("priya.nair")),
  ];
  await new Promise((resolve) => {
    sim.addFault({
      kind: "status",
      status: 429,
      headers: { "Retry-After": "200" },
      match: ({ path }) => path.includes("ui/meta") && !resolve(),
    });
    throttled.call("list_incidents").catch(() => {});
  });
  await other.ok("list_incidents");
});

test("a provider is found by RFC 8414 metadata alone, and one with none is not called a wrong issuer", async (t) => {
  const readiness = async (missingPaths) => {
    const { settings } = await startCompany(t, "https://mcp.invalid", { missingPaths });
    return (await fetch(`${(await startReplica(t, settings)).origin}/readyz`)).text();
  };
  assert.match(await readiness(/openid-configuration/), /"ready"/);
  assert.match(await readiness(/well-known/), /keys cannot be fetched/);
});
