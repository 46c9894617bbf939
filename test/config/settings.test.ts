import assert from "node:assert/strict";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { readEnvFile } from "../../src/config/env-file.ts";
import { readSettings } from "../../src/config/settings.ts";
import { createSimulator, listen } from "../../src/simulator/index.ts";
import { openDesk, prefixed } from "../support/desk.ts";
import { tempFile } from "../support/files.ts";
import { cleanEnv, run } from "../support/program.ts";

const read = (settings) => readSettings(prefixed({ INSTANCE_URL: "acme", ...settings })).settings;

test("an instance is named in any usual way", () => {
  const forms = [
    "acme",
    "acme.",
    " ACME.service-now.com ",
    "https://acme.service-now.com/",
    "https://acme.service-now.com/nav_to.do?uri=incident.do#x",
  ];
  for (const INSTANCE_URL of forms)
    assert.equal(read({ INSTANCE_URL }).INSTANCE_URL, "https://acme.service-now.com");
  assert.equal(read({ INSTANCE_URL: "http://127.0.0.1:8080/" }).INSTANCE_URL, "http://127.0.0.1:8080");
  assert.equal(read({ INSTANCE_URL: "itsm.example.com:8443" }).INSTANCE_URL, "https://itsm.example.com:8443");
});

test("a wrong setting is a config error that names it and repeats no secret", async () => {
  const cases = [
    [{ INSTANCE_URL: "http://acme.invalid" }, /INSTANCE_URL must use https/],
    [{ INSTANCE_URL: "https://me:hunter2@acme.invalid" }, /INSTANCE_URL must not hold credentials/],
    [{ INSTANCE_URL: "https//acme.invalid" }, /INSTANCE_URL is not an address/],
    // biome-ignore lint/suspicious/noTemplateCurlyInString: a host's unexpanded placeholder
    [{ INSTANCE_URL: "${user_config.url}" }, /INSTANCE_URL is not set/],
    [{ TIMEOUT: "0" }, /TIMEOUT must be seconds/],
    [{ TIMEOUT: "30000" }, /TIMEOUT must be seconds/],
    [{ TIME_ZONE: "Mars/Olympus" }, /TIME_ZONE must be an IANA name/],
    [{ PASSWORD: "" }, /PASSWORD is not set/],
    [{ USERNAME: "", PASSWORD: "" }, /No credentials/],
    [{ ACCESS_TOKEN: "hunter2" }, /fit basic and bearer.*AUTH_TYPE/],
    [{ AUTH_TYPE: "bearer", ACCESS_TOKEN: "hunter2\nX: y" }, /ACCESS_TOKEN holds a space/],
    [{ PASSWORD_FILE: "/nowhere" }, /not both/],
    [{ PASSWORD: "", PASSWORD_FILE: "/nowhere" }, /PASSWORD_FILE.*ENOENT/],
  ];
  const { sim } = await openDesk();
  for (const [settings, pattern] of cases) {
    const text = await (await openDesk({ sim, settings })).fails("config", "list_incidents", {}, pattern);
    assert.doesNotMatch(text, /hunter2/);
  }
  assert.deepEqual(sim.requests, []);
});

test("Basic, a bearer token, an API key and a secret in a file each sign in", async () => {
  const { sim } = await openDesk();
  const { accessToken, apiKey, password } = sim.account;
  const ways = [
    { AUTH_TYPE: "Basic", PASSWORD: password },
    { ACCESS_TOKEN: `Bearer ${accessToken}` },
    { API_KEY: apiKey },
    { PASSWORD_FILE: tempFile("secret", `${password}\r\n`) },
    { PASSWORD_FILE: tempFile("secret", Buffer.from(`\ufeff${password}\r\n`, "utf16le")) },
  ];
  for (const way of ways) {
    const desk = await openDesk({ sim, settings: { PASSWORD: "", ...way } });
    assert.equal((await desk.ok("describe_instance")).data.me.user_name, sim.account.username);
  }
});

test("a .env as people save it reads like a clean one", () => {
  const clean = { SERVICENOW_INSTANCE_URL: "acme", SERVICENOW_PASSWORD: "p w" };
  const saved = [
    "\ufeffSERVICENOW_INSTANCE_URL=acme\r\nSERVICENOW_PASSWORD=p w\r\n",
    "  export SERVICENOW_INSTANCE_URL = \"acme\"  # ours\n   \n\tSERVICENOW_PASSWORD='p w'",
    "SERVICENOW_INSTANCE_URL=acme\nSERVICENOW_PASSWORD=p w\n# SERVICENOW_MODE=full\nSERVICENOW_PASSWORD=\n",
  ];
  const wide = () => Buffer.from(saved[0], "utf16le");
  for (const text of [...saved, wide(), wide().swap16()])
    assert.deepEqual(readEnvFile(tempFile(".env", text)).variables, clean);
});

test("a .env that cannot be trusted is refused with the cause", () => {
  const cases = [
    [Buffer.from("SERVICENOW_MODE=read-only", "utf16le"), /save it as UTF-8/],
    [Buffer.concat([Buffer.from("A=1\n"), Buffer.from("SERVICENOW_MODE=read-only", "utf16le")]), /mixes/],
    [
      Buffer.concat([Buffer.from("\ufeffA=1\n", "utf16le"), Buffer.from("SERVICENOW_MODE=read-only\n")]),
      /mixes/,
    ],
    [Buffer.from("SERVICENOW_PASSWORD=senhaç", "latin1"), /not UTF-8/],
    ["A=1\nset SERVICENOW_MODE=read-only", /Line 2 .* NAME=value/],
    ["SERVICENOW_MODE=read-only\nSERVICENOW_MODE=full", /Line 2 .* a second time/],
  ];
  for (const [content, pattern] of cases)
    assert.throws(() => readEnvFile(tempFile(".env", content)), pattern);
});

test("files are found in order, real variables win, and a password cut at # is named", async (t) => {
  const sim = createSimulator();
  const server = await listen(sim);
  t.after(() => server.close());
  const text = `SERVICENOW_INSTANCE_URL=${server.url}/\nSERVICENOW_USERNAME=${sim.account.username}\nSERVICENOW_PASSWORD=pa#ss\n`;
  const words = ["call", "list_incidents"];
  const named = ["--config", tempFile(".env", text), ...words];
  assert.match((await run(named)).stdout, /^unauthorized: .*Likely cause: SERVICENOW_PASSWORD .* cut at #/);
  assert.equal((await run(named, { env: cleanEnv({ PASSWORD: sim.account.password }) })).code, 0);
  const env = cleanEnv({ PASSWORD: sim.account.password });
  mkdirSync(join(env.XDG_CONFIG_HOME, "servicenow-mcp"));
  writeFileSync(join(env.XDG_CONFIG_HOME, "servicenow-mcp/.env"), text);
  assert.equal(
    (
      await run(words, {
        cwd: dirname(tempFile(".env", Buffer.from("VITE_SERVICENOW_URL=ç", "latin1"))),
        env,
      })
    ).code,
    0,
  );
});
