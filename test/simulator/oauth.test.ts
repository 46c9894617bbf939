import assert from "node:assert/strict";
import { createHash, generateKeyPairSync, randomUUID, sign } from "node:crypto";
import { test } from "node:test";
import { NOW, start } from "./harness.ts";

type Fields = Record<string, string>;

const ORIGIN = "https://test.example.com";
const CALLBACK = "http://127.0.0.1:8765/callback";
const DENIED = { status: 401, error_description: "access_denied", error: "server_error" };
const basic = (name: string, password: string) => ({ authorization: `Basic ${btoa(`${name}:${password}`)}` });

function setUp(behaviours: NonNullable<Parameters<typeof start>[0]>["behaviours"] = {}) {
  const { simulator, clock, send } = start({ behaviours });
  const { username, password } = simulator.account;
  const grants = ["client_credentials" as const, "password" as const];
  simulator.addOauthClient({ id: "app", secret: "s", grants, userName: username });
  const post = (path: string, form: Fields) =>
    simulator.fetch(`${ORIGIN}${path}`, { method: "POST", body: new URLSearchParams(form) });
  const token = async (form: Fields) => {
    const response = await post("/oauth_token.do", { client_id: "app", client_secret: "s", ...form });
    return { status: response.status, ...JSON.parse(await response.text()) };
  };
  const statusWith = async (headers: Fields, path = "now/table/incident") =>
    (await send(path, { sysparm_limit: "1" }, { headers: { authorization: "", ...headers } })).status;
  return {
    simulator,
    clock,
    post,
    token,
    statusWith,
    signIn: (given = password) => token({ grant_type: "password", username, password: given }),
    refresh: (refresh_token: string) => token({ grant_type: "refresh_token", refresh_token }),
    use: (accessToken: string) => statusWith({ authorization: `Bearer ${accessToken}` }),
  };
}

test("client credentials give an expiring token, and every failure looks the same", async () => {
  const { simulator, clock, token, use } = setUp();
  const form = { grant_type: "client_credentials" };
  const first = await token(form);
  assert.deepEqual([first.expires_in, first.refresh_token], [1799, undefined]);
  // Enough to make the store sweep, which must spare live tokens.
  for (let count = 0; count < 70; count++) await token(form);
  assert.equal(await use(first.access_token), 200);
  assert.equal(simulator.issuedSecrets()[0], first.access_token);
  clock.now += 1_800_000;
  assert.equal(await use(first.access_token), 401);
  simulator.addOauthClient({
    id: "scoped",
    secret: "s",
    grants: ["client_credentials"],
    userName: simulator.account.username,
    securelyScoped: true,
  });
  assert.equal(await use((await token({ ...form, client_id: "scoped" })).access_token), 403);
  assert.deepEqual(await token({ ...form, client_secret: "wrong" }), DENIED);
  assert.deepEqual(await token({ grant_type: "authorization_code" }), DENIED);
  simulator.behaviours.clientCredentialsEnabled = false;
  assert.deepEqual(await token(form), DENIED);
});

test("refresh tokens rotate, and take their access tokens with them when revoked", async () => {
  const { simulator, post, signIn, refresh, use } = setUp();
  const first = await signIn();
  assert.equal((await refresh(first.refresh_token)).refresh_token, first.refresh_token);
  simulator.behaviours.rotatesRefreshTokens = true;
  const second = await refresh(first.refresh_token);
  assert.deepEqual(await refresh(first.refresh_token), DENIED);
  await simulator.fetch(`${ORIGIN}/oauth_revoke_token.do?token=${second.access_token}`);
  assert.deepEqual([await use(first.access_token), await use(second.access_token)], [200, 401]);
  await post("/oauth_revoke_token.do", { token: second.refresh_token });
  assert.equal(await use(first.access_token), 401);
  assert.deepEqual(await refresh(second.refresh_token), DENIED);
});

test("a live token can be handed out again, until it is revoked", async () => {
  const { simulator, clock, signIn, refresh } = setUp({ reusesLiveToken: true });
  const first = await signIn();
  clock.now += 600_000;
  assert.deepEqual(await signIn(), { ...first, expires_in: 1199 });
  simulator.revokeTokens("access");
  assert.equal((await refresh(first.refresh_token)).expires_in, 1799);
  simulator.revokeTokens("all");
  assert.deepEqual(await refresh(first.refresh_token), DENIED);
});

test("a code works once, with its redirect URI and verifier", async () => {
  const { simulator, post, token, use } = setUp();
  simulator.addOauthClient({ id: "cli", grants: ["authorization_code"], redirectUri: CALLBACK });
  const code_verifier = "v".repeat(43);
  const code_challenge = createHash("sha256").update(code_verifier).digest("base64url");
  const client = { client_id: "cli", redirect_uri: CALLBACK };
  const request = {
    ...client,
    response_type: "code",
    state: '"a',
    code_challenge,
    code_challenge_method: "S256",
  };
  const open = (changes: Fields) =>
    simulator.fetch(`${ORIGIN}/oauth_auth.do?${new URLSearchParams({ ...request, ...changes })}`);
  assert.match(await (await open({})).text(), /name="state" value="&#34;a"/);
  for (const name of Object.keys(request)) assert.equal((await open({ [name]: "" })).status, 400, name);
  const decide = async (decision: string) => {
    const { username: user_name, password: user_password } = simulator.account;
    const { headers } = await post("/oauth_auth.do", { ...request, decision, user_name, user_password });
    return Object.fromEntries(new URL(headers.get("location") ?? "").searchParams);
  };
  assert.deepEqual(await decide("deny"), { error: "access_denied", state: '"a' });
  const redeem = (code = "", changes: Fields = {}) =>
    token({ ...client, grant_type: "authorization_code", code, code_verifier, state: '"a', ...changes });
  assert.deepEqual(await redeem((await decide("allow")).code, { code_verifier: "w".repeat(43) }), DENIED);
  assert.deepEqual(await redeem((await decide("allow")).code, { redirect_uri: `${CALLBACK}/` }), DENIED);
  const { code } = await decide("allow");
  const issued = await redeem(code);
  assert.deepEqual([await use(issued.access_token), issued.refresh_token], [200, undefined]);
  assert.deepEqual(await redeem(code), DENIED);
});

for (const [alg, { publicKey, privateKey }] of Object.entries({
  RS384: generateKeyPairSync("rsa", { modulusLength: 2048 }),
  ES256: generateKeyPairSync("ec", { namedCurve: "P-256" }),
  ES512: generateKeyPairSync("ec", { namedCurve: "P-521" }),
})) {
  test(`${alg} assertions are verified claim by claim`, async () => {
    const { simulator, token, use } = setUp();
    const jwtKey = { id: "k", publicKey: String(publicKey.export({ type: "spki", format: "pem" })) };
    simulator.addOauthClient({ id: "app", secret: "s", grants: ["jwt_bearer"], jwtKey });
    simulator.addAccount({ userName: "ana" });
    simulator.addAccount({ userName: "root", roles: ["admin"] });
    const exchange = (claims: object, header: object = {}, signedSuffix = "") => {
      const text = [
        { alg, kid: "k", ...header },
        {
          iss: "app",
          aud: "app",
          sub: "ana@example.com",
          exp: NOW / 1000 + 60,
          jti: randomUUID(),
          ...claims,
        },
      ]
        .map((part) => Buffer.from(JSON.stringify(part)).toString("base64url"))
        .join(".");
      const signature = sign(`sha${alg.slice(2)}`, Buffer.from(text + signedSuffix), {
        key: privateKey,
        dsaEncoding: "ieee-p1363",
      });
      return token({
        grant_type: "urn:ietf:params:oauth:grant-type:jwt-bearer",
        assertion: `${text}.${signature.toString("base64url")}`,
      });
    };
    assert.equal(await use((await exchange({ jti: "once" })).access_token), 200);
    assert.equal(simulator.requests.at(-1)?.user, "ana");
    for (const claims of [{ jti: "once" }, { iss: "x" }, { aud: "x" }, { sub: "ana" }, { exp: NOW / 1000 }]) {
      assert.deepEqual(await exchange(claims), DENIED);
    }
    for (const header of [{ kid: "x" }, { alg: "none" }])
      assert.deepEqual(await exchange({}, header), DENIED);
    assert.deepEqual(await exchange({}, {}, "other text"), DENIED);
    assert.match((await exchange({ sub: "root@example.com" })).error_description, /admin is not allowed/);
  });
}

test("wrong passwords in a row lock an account", async () => {
  const { simulator, signIn, statusWith, use } = setUp({ lockoutAfter: 2 });
  const { username, password, accessToken } = simulator.account;
  await signIn("wrong");
  assert.equal(await statusWith(basic(username, password)), 200);
  await statusWith(basic(username, "wrong"));
  simulator.addFault({ kind: "hibernating" });
  await statusWith(basic(username, "wrong"));
  assert.equal(simulator.isLocked(username), false);
  await signIn("wrong");
  assert.equal(simulator.isLocked(username), true);
  assert.deepEqual([await signIn(), await use(accessToken)], [DENIED, 401]);
});

test("policies and roles close what good credentials would open", async () => {
  const { simulator, statusWith, use } = setUp({
    basicAuth: "restricted",
    apiKeyCovers: "table-only",
    attachmentApi: false,
  });
  const admin = simulator.addAccount({ userName: "root", roles: ["admin"] });
  const exempt = simulator.addAccount({ userName: "svc", roles: ["itil", "snc_basic_auth_api_access"] });
  assert.equal(await statusWith(basic("root", admin.password)), 401);
  assert.equal(await statusWith(basic("svc", exempt.password)), 200);
  assert.equal(await statusWith({ "x-sn-apikey": admin.apiKey }), 200);
  assert.equal(await statusWith({ "x-sn-apikey": admin.apiKey }, "now/stats/incident"), 401);
  assert.equal(await statusWith(basic("svc", exempt.password), "now/attachment"), 403);
  simulator.behaviours.employeeRestApi = false;
  assert.equal(await use(simulator.addAccount({ userName: "guest", roles: [] }).accessToken), 403);
});

test("faults strike the token endpoint, before or after it acts", async () => {
  const { simulator, signIn } = setUp();
  for (const [when, issued] of [
    ["before", 0],
    ["after", 2],
  ] as const) {
    simulator.addFault({ kind: "truncated-json", when, match: { path: "oauth_token" } });
    await assert.rejects(signIn(), SyntaxError);
    assert.equal(simulator.issuedSecrets().length, issued);
  }
  assert.equal(simulator.requests.at(-1)?.path, "/oauth_token.do");
});
