// biome-ignore-all lint/suspicious/noTemplateCurlyInString: the values are placeholders that a host left unexpanded
import assert from "node:assert/strict";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { test } from "node:test";
import { clashingVariables, merge } from "../../src/config/merge.ts";
import { SETTING_GROUPS } from "../../src/config/schema.ts";
import { readSettings } from "../../src/config/settings.ts";
import { openDesk, prefixed } from "../support/desk.ts";
import { tempFile } from "../support/files.ts";

const SIGN_IN = { INSTANCE_URL: "acme", USERNAME: "ana", PASSWORD: "secret" };
const fileOf = (settings) => ({ path: resolve("/own/.env"), variables: prefixed(settings), doubts: {} });
const clashes = (filed, real) => clashingVariables(fileOf(filed), prefixed(real));
const merged = (filed, real = {}) =>
  readSettings(merge(fileOf({ ...SIGN_IN, ...filed }), prefixed(real))).settings;

test("a file's credentials go only where that file says", () => {
  const elsewhere = {
    INSTANCE_URL: "other",
    BASE_PATH: "/other",
    BROWSER_URL: "other",
    REDIRECT_URI: "https://other.invalid",
    TOKEN_DIR: "tokens",
    PROXY: "other.invalid:8080",
    PROXY_FILE: tempFile("proxy", "other.invalid:8080"),
    CA_FILE: "ca.pem",
  };
  const credentials =
    "PASSWORD PASSWORD_FILE ACCESS_TOKEN API_KEY CLIENT_ID CLIENT_SECRET JWT_KEY_FILE CLIENT_KEY_FILE";
  for (const credential of credentials.split(" "))
    for (const [name, value] of Object.entries(elsewhere))
      assert.deepEqual(clashes({ INSTANCE_URL: "acme", [credential]: "x" }, { [name]: value }), [
        `SERVICENOW_${name}`,
      ]);
  assert.deepEqual(clashes({ PASSWORD: "x" }, { INSTANCE_URL: "other" }), ["SERVICENOW_INSTANCE_URL"]);
  assert.deepEqual(clashes({ CLIENT_ID: "x" }, { CLIENT_ID: "x", CA_FILE: "ca.pem" }), [
    "SERVICENOW_CA_FILE",
  ]);
  assert.deepEqual(clashes(SIGN_IN, { INSTANCE_URL: "https://acme.service-now.com/", TIMEOUT: 5 }), []);
  assert.deepEqual(clashes(SIGN_IN, { INSTANCE_URL: "other", PASSWORD: "its own" }), []);
});

test("a variable can tighten a file's policy, and cannot loosen it", () => {
  for (const [name, strict, loose] of [
    ["MODE", "read-only", "notes-only"],
    ["MODE", "notes-only", "full"],
    ["READ_ONLY", "true", "false"],
    ["CONFIRM", "all", "customer-visible"],
    ["GROUPS", "network", "Network, Database"],
    ["TASK_TABLES", "none", "problem"],
    ["FOLLOW_UPS", "false", "true"],
    ["MAX_WRITES_PER_HOUR", "0", "10"],
  ]) {
    assert.deepEqual(clashes({ [name]: strict }, { [name]: loose }), [`SERVICENOW_${name}`]);
    assert.deepEqual(clashes({ [name]: loose }, { [name]: strict }), [], name);
  }
  assert.deepEqual(clashes({ AUDIT_LOG: "/a" }, { AUDIT_LOG: "/b" }), ["SERVICENOW_AUDIT_LOG"]);
  assert.deepEqual(clashes(SIGN_IN, { UPLOAD_DIR: "/", GROUPS: "Network", AUDIT_LOG: "/a" }), [
    "SERVICENOW_UPLOAD_DIR",
  ]);
  assert.equal(merged({ MAX_WRITES_PER_HOUR: 1 }, { MAX_WRITES_PER_HOUR_FILE: "x" }).MAX_WRITES_PER_HOUR, 1);
  assert.deepEqual(merged({ HIDDEN_FIELDS: "cause" }, { HIDDEN_FIELDS: "rfc" }).HIDDEN_FIELDS, [
    "cause",
    "rfc",
  ]);
});

test("a restriction that was not expanded stops every call, and an option left blank does not", async () => {
  const { sim } = await openDesk();
  for (const name of [...Object.keys(SETTING_GROUPS.Policy), "HTTP_TOKENS", "STORE_URL"]) {
    const desk = await openDesk({ sim, settings: { [name]: "${SN_VALUE:-read-only}" } });
    await desk.fails("config", "list_incidents", {}, new RegExp(`SERVICENOW_${name}.*not expanded`));
    assert.deepEqual(merged({}, { [name]: "${user_config.blank}" }), merged({}));
  }
  assert.deepEqual(sim.requests, []);
});

test("every path setting reads alike", () => {
  const names =
    "TOKEN_DIR JWT_KEY_FILE CA_FILE CLIENT_CERT_FILE CLIENT_KEY_FILE STATE_DIR AUDIT_LOG UPLOAD_DIR EXPORT_DIR";
  for (const name of names.split(" ")) {
    for (const typed of ["~/own", '"~/own"'])
      assert.equal(resolve(merged({ [name]: typed })[name]), join(homedir(), "own"));
    assert.equal(merged({ [name]: "near" })[name], resolve("/own/near"));
    for (const typed of ["${CLAUDE_PROJECT_DIR}/.state", "$HOME/state", "%APPDATA%\\state", "~ana/state"])
      assert.match(merged({ [name]: typed }).message, new RegExp(`${name}.*not expanded`));
  }
  assert.match(merged({ PASSWORD: "", PASSWORD_FILE: "$HOME/secret" }).message, /not expanded/);
});
