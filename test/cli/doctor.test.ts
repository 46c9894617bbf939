import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { freePort, serveInstance, signingKey } from "../support/company.ts";
import { findProgram, tempFolder, unless } from "../support/files.ts";
import { cleanEnv, run } from "../support/program.ts";

const always =
  (fault) =>
  ({ sim }) =>
    sim.addFault({ ...fault, times: Number.POSITIVE_INFINITY });
const as =
  (roles, more = {}) =>
  ({ sim }) => {
    const { username, password } = sim.addAccount({ userName: "other", roles, ...more });
    return { USERNAME: username, PASSWORD: password };
  };

/** The broken set-up, the check that must not pass, its status, and the cause that it must name. */
const CASES = {
  "a missing setting": [{ settings: { INSTANCE_URL: "" } }, "settings", "fail", /INSTANCE_URL is not set/],
  "an unknown setting": [
    { settings: { TIMEZONE: "UTC" } },
    "settings",
    "warn",
    /SERVICENOW_TIMEZONE is not a setting/,
  ],
  "a hidden field that is no column": [
    { settings: { HIDDEN_FIELDS: "u_salary" } },
    "policy",
    "warn",
    /u_salary/,
  ],
  "a JWT key with no application": [
    { settings: { PASSWORD: "", JWT_KEY_FILE: "jwt.key" } },
    "sign_in",
    "fail",
    /SERVICENOW_CLIENT_ID is not set/,
  ],
  "a proxy password with a bare %": [
    { settings: { PROXY: "http://u:50%off@127.0.0.1:1" } },
    "settings",
    "fail",
    /%-encoded/,
  ],
  "a lost connection": [
    { arrange: always({ kind: "reset" }), settings: { RETRIES: 0 } },
    "network",
    "fail",
    /was lost/,
  ],
  "an identity provider that is down": [
    { arrange: async () => ({ OIDC_ISSUER: `http://127.0.0.1:${await freePort()}`, USERNAME: "" }) },
    "provider",
    "fail",
    /OIDC_ISSUER/,
  ],
  "a closed port": [
    { arrange: async () => ({ INSTANCE_URL: `http://127.0.0.1:${await freePort()}` }) },
    "network",
    "fail",
    /nothing accepted/,
  ],
  "a private CA": [{ https: true, settings: { CA_FILE: "" } }, "tls", "fail", /SERVICENOW_CA_FILE/],
  hibernation: [{ arrange: always({ kind: "hibernating" }) }, "network", "fail", /hibernating/],
  "a login page": [{ arrange: always({ kind: "login-page" }) }, "network", "fail", /single sign-on/],
  "a redirect": [{ arrange: always({ kind: "redirect" }) }, "network", "fail", /Redirects/],
  silence: [
    { arrange: always({ kind: "hang" }), settings: { TIMEOUT: 0.5 } },
    "network",
    "fail",
    /SERVICENOW_TIMEOUT/,
  ],
  "a rate limit": [
    { arrange: always({ kind: "status", status: 429 }), settings: { RETRIES: 0 } },
    "network",
    "fail",
    /limiting/,
  ],
  "a wrong password": [{ settings: { PASSWORD: "wrong" } }, "sign_in", "fail", /SERVICENOW_PASSWORD.*locked/],
  "the Basic restriction": [
    { behaviours: { basicAuth: "restricted" } },
    "sign_in",
    "fail",
    /snc_basic_auth_api_access/,
  ],
  "no itil role": [{ arrange: as([]) }, "sign_in", "fail", /needs the role itil/],
  "no readable incident": [
    { arrange: as(["itil"], { readableGroups: [] }) },
    "sign_in",
    "fail",
    /may read none/,
  ],
  "an expired bearer token": [
    { way: "bearer", settings: { ACCESS_TOKEN: "old" } },
    "sign_in",
    "fail",
    /expired/,
  ],
  "a wrong API key": [
    { way: "api_key", settings: { API_KEY: "x" } },
    "sign_in",
    "fail",
    /SERVICENOW_API_KEY/,
  ],
  "a wrong client secret": [
    { way: "password", settings: { CLIENT_SECRET: "x" } },
    "sign_in",
    "fail",
    /SERVICENOW_CLIENT_SECRET/,
  ],
  "client credentials turned off": [
    { way: "client_credentials", behaviours: { clientCredentialsEnabled: false } },
    "sign_in",
    "fail",
    /grant_type.enabled/,
  ],
  "no application user": [
    { way: "client_credentials", client: { userName: undefined } },
    "sign_in",
    "fail",
    /Application User/,
  ],
  "a securely scoped application": [
    { way: "client_credentials", client: { securelyScoped: true } },
    "sign_in",
    "fail",
    /Securely scoped/,
  ],
  "a wrong signing key": [
    { way: "jwt_bearer", settings: { JWT_KEY_FILE: signingKey().file } },
    "sign_in",
    "fail",
    /verifier map/,
  ],
  "a JWT for an admin": [
    {
      way: "jwt_bearer",
      arrange: ({ sim }) => void sim.addAccount({ userName: "alex.morgan", roles: ["admin"] }),
    },
    "sign_in",
    "fail",
    /users with the admin role/,
  ],
  "no login yet": [{ way: "authorization_code" }, "sign_in", "fail", /cli\.js login/],
  "an API key for the Table API only": [
    { way: "api_key", behaviours: { apiKeyCovers: "table-only" } },
    "aggregates",
    "warn",
    /access policy/,
  ],
  "an unknown group": [{ settings: { GROUPS: "Nowhere" } }, "policy", "fail", /SERVICENOW_GROUPS/],
  "an audit log that cannot be written": [
    { settings: { AUDIT_LOG: tempFolder() } },
    "policy",
    "fail",
    /AUDIT_LOG/,
  ],
  "a resolved state that does not exist": [
    { settings: { RESOLVED_STATES: "9" } },
    "policy",
    "fail",
    /RESOLVED_STATES/,
  ],
  "a query ACL": [
    { behaviours: { ignoredQueryFields: ["priority"] } },
    "filters",
    "fail",
    /priority.*query_range/,
  ],
  "no text index": [{ behaviours: { textSearch: "unindexed" } }, "text_search", "warn", /text index/],
  "a dropped text search": [
    { behaviours: { textSearch: "dropped" } },
    "text_search",
    "warn",
    /ignores text searches/,
  ],
  "an odd date format": [{ arrange: as(["itil"], { dateFormat: "DDDD" }) }, "journal", "warn", /format/],
  "no user record": [
    { behaviours: { closedTables: ["sys_user"], currentUserEndpoint: false } },
    "identity",
    "warn",
    /sys_user/,
  ],
  "closed metadata": [{ profile: "locked-down" }, "metadata", "warn", /personalize_dictionary/],
  "closed SLAs": [{ profile: "locked-down" }, "slas", "warn", /task_sla/],
  "no on-call plugin": [{ profile: "locked-down" }, "on_call", "warn", /plugin/],
  "closed knowledge": [
    { behaviours: { closedTables: ["kb_knowledge"] } },
    "knowledge",
    "warn",
    /user criteria/,
  ],
  "closed attachments": [{ behaviours: { attachmentApi: false } }, "attachments", "warn", /Attachment API/],
};

async function examine(t, { way = "basic", settings, arrange, ...options }, words = []) {
  const instance = await serveInstance(t, options);
  const env = cleanEnv({
    ...instance.base,
    ...instance.ways[way],
    ...settings,
    ...(await arrange?.(instance)),
  });
  return { ...instance, ...(await run(["doctor", ...words], { env })) };
}

describe("doctor names the cause of", { concurrency: 2 }, () => {
  for (const [name, [setUp, check, status, cause]] of Object.entries(CASES)) {
    test(name, { skip: unless(!setUp.https || findProgram("openssl"), "openssl") }, async (t) => {
      const { sim, code, stdout } = await examine(t, setUp, ["--json"]);
      const finding = JSON.parse(stdout).checks.find((entry) => entry.check === check);
      assert.deepEqual([finding?.status, code], [status, status === "fail" ? 1 : 0], stdout);
      assert.match(`${finding.detail} ${finding.fix}`, cause);
      assert.deepEqual(
        sim.requests.filter(({ method, path }) => method !== "GET" && path !== "/oauth_token.do"),
        [],
      );
    });
  }
});

test("a sound set-up passes, and each setting's source is shown", async (t) => {
  const { code, stdout } = await examine(t, {}, ["--user-config"]);
  assert.equal(code, 0);
  assert.match(stdout, /SERVICENOW_PASSWORD is from the environment/);
  assert.deepEqual(stdout.match(/^(warn|FAIL) +\w+/gm), ["warn  history"]);
});

describe("the write test", () => {
  const WORDS = ["--write-test", "--yes", "--json"];
  const differences = (stdout) =>
    JSON.parse(stdout)
      .observations.filter(({ observed, assumed }) => observed !== assumed)
      .map(({ observed }) => observed);

  test("makes one marked incident, cancels it, and reports nothing private", async (t) => {
    const { sim, server, stdout, code } = await examine(t, { settings: { MAX_WRITES_PER_HOUR: 11 } }, WORDS);
    const made = sim.rows("incident").slice(300);
    assert.deepEqual([code, made.map(({ state }) => state), differences(stdout)], [0, ["8"], []]);
    assert.match(made[0].short_description, /write test/);
    assert.doesNotMatch(stdout, new RegExp(`INC\\d|alex|${new URL(server.url).host}`, "i"));
  });

  test("shows where an instance differs", async (t) => {
    const behaviours = {
      sysIdCollision: "overwrites",
      nullWrite: "clears",
      writtenPriority: "kept",
      invalidQuery: "no-rows",
      escapesJournalMarkup: true,
      textSearch: "dropped",
    };
    assert.deepEqual(differences((await examine(t, { behaviours }, WORDS)).stdout), [
      "written over the first",
      "no",
      "yes",
      "no",
      "no",
      "no",
    ]);
    assert.deepEqual(
      differences((await examine(t, { behaviours: { clientSysId: "refused" } }, WORDS)).stdout),
      ["refused", "not tried"],
    );
  });

  test("does not call what it could not try a difference", async () => {
    const { stdout } = await run(["--demo=locked-down", "doctor", "--write-test", "--yes"]);
    assert.match(stdout, /^not tried +A dot-walk/m);
    assert.doesNotMatch(stdout, /DIFFERS/);
  });

  test("needs a yes, a mode that allows it, and a role that does", async (t) => {
    const cases = [
      [{}, ["--write-test"], /add --yes/],
      [{ settings: { MODE: "read-only" } }, WORDS, /^policy/],
      [{ settings: { MAX_WRITES_PER_HOUR: 10 } }, WORDS, /10 left, 11 needed/],
      [{ arrange: as(["itil", "snc_read_only"]) }, WORDS, /snc_read_only/],
    ];
    for (const [setUp, words, pattern] of cases) {
      const { sim, code, stderr } = await examine(t, setUp, words);
      assert.deepEqual([code, sim.rows("incident").length], [1, 300]);
      assert.match(stderr, pattern);
    }
  });
});
