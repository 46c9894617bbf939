import assert from "node:assert/strict";
import { generateKeyPairSync } from "node:crypto";
import { test } from "node:test";
import fc from "fast-check";
import { VIEW_CAPABILITIES } from "../../scripts/ui-host.mjs";
import { clashingVariables } from "../../src/config/merge.ts";
import { masked } from "../../src/core/secrets/mask.ts";
import { resultOf } from "../../src/servicenow/response.ts";
import { openDesk, prefixed } from "../support/desk.ts";

const PASSWORD = "Wombat7!zq";
const TOKEN = `ghp_${"a1B2c3D4e5F6".repeat(3)}`;
const CARD = "4111 1111 1111 1111";
const KEY = generateKeyPairSync("rsa", { modulusLength: 2048 })
  .privateKey.export({ type: "pkcs1", format: "pem" })
  .trim();
const KEY_LINES = KEY.split("\n").slice(1, -1);
const TITLE = `Quokka fails, my password is ${PASSWORD}`;
const ANY_SECRET = /wombat|7!zq|a1B2c3|4111/i;

async function openWithSecrets(options = {}) {
  const desk = await openDesk({ incidentCount: 0, ...options });
  const incident = desk.sim.insert("incident", {
    short_description: TITLE,
    description: `[code]<p>Password:&nbsp;<b>${PASSWORD}</b></p><p>${TOKEN}</p>[/code]`,
  });
  const attach = (text) =>
    desk.sim.attach(incident.sys_id, { name: "a.log", contentType: "text/plain", bytes: Buffer.from(text) });
  const read = async (more) =>
    (await desk.ok("read_attachment", { identifier: incident.number, attachment: "a.log", ...more })).data;
  return { ...desk, incident, identifier: incident.number, attach, read };
}

test("a secret becomes a marker of its kind, and the words around it stay", () => {
  for (const [template, secret, kind = "password"] of [
    ["My password is §.", PASSWORD],
    ["my password is §", "sunshine"],
    ["A senha do SAP é §, obrigado", "gato1234"],
    ["Mi contraseña es § y no entra", PASSWORD],
    ["Mot de passe : §", PASSWORD],
    ["Das Startkennwort lautet „§“.", "Apfel Baum"],
    ["La password è §", PASSWORD],
    ["Wachtwoord gewijzigd naar §", "Zomer2026"],
    ["§ is my new password", PASSWORD],
    ["Server=db;Uid=sa;Pwd=§;Encrypt=yes", "letmein"],
    ["postgres://app:§@db:5432/x", "p@ss"],
    ['{"password": "§", "user": "a"}', "a b"],
    ['{\\"password\\":\\"§\\"}', "letmein"],
    ["<password>§</password>", "letmein"],
    ["**Password:** §", PASSWORD],
    ["use § please", TOKEN, "token"],
    ["use §", TOKEN.replace("_", "\\_"), "token"],
    ["secretlint-disable §", TOKEN, "token"],
    ["api_key=§&a=b", "0f3a9c1d7b2e4f6a8c0d1e2f3a4b5c6d", "token"],
    ["card §, thanks", CARD, "card number"],
    ["key:\n§\nThanks", KEY, "private key"],
    ['"§"', KEY.replaceAll("\n", "\\n"), "private key"],
    ["> §", KEY.replaceAll("\n", "\r\n> "), "private key"],
    ["§\nand so on", KEY.split("\n").slice(0, 9).join("\n"), "private key"],
    ["It ends:\n§", KEY.split("\n").slice(9).join("\n"), "private key"],
  ])
    assert.equal(masked(template.replace("§", secret)), template.replace("§", `[masked ${kind}]`));
});

test("talk about passwords, hashes, ids and links stay as written", () => {
  for (const text of [
    "Password reset",
    "My password is expired.",
    "Password: expired",
    "Forgot password: urgent",
    "Password reset for jsmith01 on Office365, see INC0010042",
    "Minha senha está bloqueada. Mein Passwort ist abgelaufen. Mon mot de passe est expiré.",
    "The password hash is 5f4dcc3b5aa765d61d8327deb882cf99",
    "commit 9fceb02d0ae598e95dc970b74767f19372d61af8",
    "https://acme.invalid/incident_list.do?sysparm_query=descriptionLIKEpassword%5EstateIN1%2C2",
    "eyJhIjoxfQ-pw-3aBcD9_pwd_7Xy.token-9aB8cD7eF6gH5iJ4k",
    "4111 1111 1111 1112, 1700000000000004 and 0.4111111111111111",
    "It begins with -----BEGIN PRIVATE KEY----- and fails",
    "http://user:password@host:8080",
  ])
    assert.equal(masked(text), text);
});

test("in any surroundings a secret is gone, from any part too, and a second masking changes nothing", () => {
  const filler = fc
    .array(fc.constantFrom(..."password is : = \" ' \n . token <b> 12 Ab1 senha é".split(" ")), {
      maxLength: 8,
    })
    .map((words) => words.join(" "));
  const secret = fc.constantFrom(`password is ${PASSWORD}`, TOKEN, CARD);
  fc.assert(
    fc.property(filler, secret, filler, fc.nat(80), (before, planted, after, cut) => {
      const text = `${before}\n${planted}\n${after}`;
      assert.doesNotMatch(masked(text, 0, cut) + masked(text, cut), /Wo|zq|ghp|F6|11/);
      assert.equal(masked(masked(text)), masked(text));
    }),
    { seed: 1, numRuns: 2000 },
  );
});

test("no result, error, preview, view or resource holds a secret", async () => {
  const { sim, client, incident, identifier } = await openWithSecrets({ capabilities: VIEW_CAPABILITIES });
  sim.addJournal(incident.sys_id, { field: "comments", text: `Card ${CARD}` });
  sim.insert("incident", { short_description: TITLE });
  sim.insert("kb_knowledge", {
    number: "KB0099001",
    workflow_state: "published",
    short_description: "Quokka care",
    text: `<p>${"Quokka ".repeat(30)}the password is <b>${PASSWORD}</b> and ${TOKEN}</p>`,
  });
  const query = `number=${identifier}`;
  for (const [name, given] of [
    ["get_incident", { identifier }],
    ["list_incidents", { query, fields: ["short_description", "description", "last_note"] }],
    ["list_incidents", { group: TITLE }],
    ["count_incidents", { query, group_by: ["short_description"] }],
    ["find_similar_incidents", { identifier }],
    [
      "find_recurring_incidents",
      { query: "short_descriptionLIKEQuokka", until: "2027-01-01", since: "2026-01-01" },
    ],
    ["search_knowledge", { text: "Quokka" }],
    ["search_knowledge", { number: "KB0099001" }],
    ["update_incident", { identifier, fields: { short_description: "New" }, dry_run: true }],
  ]) {
    const result = JSON.stringify(await client.callTool({ name, arguments: given }));
    assert.match(result, /Quokka/, name);
    assert.doesNotMatch(result, ANY_SECRET, name);
  }
  const resource = JSON.stringify(await client.readResource({ uri: `servicenow://incident/${identifier}` }));
  assert.match(resource, /\[masked card number\]/);
  assert.doesNotMatch(resource, ANY_SECRET);
});

test("a page of an attachment that begins or ends inside a secret shows none of it", async () => {
  const { attach, read } = await openWithSecrets();
  const text = `${" ".repeat(15_800)}${KEY}\n${TITLE}\nend`;
  attach(text);
  for (const offset of [0, text.indexOf(KEY_LINES[9]), text.indexOf("mbat7")]) {
    const page = (await read({ offset })).text;
    assert.match(page, /\[masked (private key|password)\]/);
    assert.doesNotMatch(page, /7!zq|[\w+/]{20}/);
  }
});

test("a search of an attachment neither shows a secret nor confirms a guess at it", async () => {
  const { attach, read } = await openWithSecrets();
  attach(`start\n${KEY}\n${TITLE}\nend`);
  for (const search of ["Womb", KEY_LINES[9].slice(5, 25)]) assert.equal((await read({ search })).matches, 0);
  const { text, matches } = await read({ search: "password" });
  assert.equal(matches, 1);
  assert.doesNotMatch(text, /Wombat|[\w+/]{20}/);
  const offset = `start\n${KEY}\n${TITLE}`.indexOf("Womb");
  assert.equal((await read({ search: "Womb", offset })).matches, 0);
  assert.doesNotMatch((await read({ search: "end", offset })).text, ANY_SECRET);
});

test("the instance's reason for an error is not cut inside a secret", () => {
  const body = JSON.stringify({ error: { message: `${"x ".repeat(190)}${TOKEN}` } });
  assert.throws(
    () => resultOf(new Response(body, { status: 400 }), body, { now: 0, signInAdvice: "" }),
    /x \[masked token\]/,
  );
});

test("a write that holds a marker is refused before anything is sent", async () => {
  const { fails, writes, identifier } = await openWithSecrets();
  const text = "It is [Masked password]";
  for (const [name, given] of [
    ["update_incident", { identifier, fields: { description: text } }],
    ["add_incident_comment", { identifier, field: "work_notes", text }],
    ["create_incident", { short_description: text }],
    ["add_attachment", { identifier, file_name: "a.txt", text }],
    ["add_attachment", { identifier, file_name: "a.txt", base64: btoa(text) }],
  ])
    await fails("invalid_input", name, given, /in place of the marker.*Nothing was changed/);
  assert.deepEqual(writes(), []);
});

test("a dictated or copied secret is stored as it is, and the question says so", async () => {
  const questions = [];
  const { ok, sim, incident, identifier } = await openWithSecrets({
    settings: { CONFIRM: "all", FOLLOW_UPS: true },
    onElicit: ({ message }) => questions.push(message) && { action: "accept", content: { approve: true } },
  });
  const description = `New\npassword: "${PASSWORD}"`;
  await ok("update_incident", { identifier, fields: { description } });
  assert.equal(sim.row("incident", incident.sys_id).description, description);
  const { data } = await ok("create_follow_up", { kind: "problem", identifiers: [identifier] });
  assert.equal(sim.row("problem", data.sys_id).short_description, TITLE);
  assert.equal(questions.length, 2);
  for (const question of questions) {
    assert.doesNotMatch(question, ANY_SECRET);
    assert.match(question, /The text that is sent holds the real ones/);
  }
});

test("masking can be turned off, but not by a variable against a file", async () => {
  const { ok, identifier } = await openWithSecrets({ settings: { MASK_SECRETS: false } });
  assert.equal((await ok("get_incident", { identifier })).data.short_description, TITLE);
  const clashes = (filed, given) =>
    clashingVariables({ path: "/a/.env", variables: prefixed(filed) }, prefixed({ MASK_SECRETS: given }));
  assert.deepEqual(clashes({ PASSWORD: "a" }, false), ["SERVICENOW_MASK_SECRETS"]);
  assert.deepEqual(clashes({ MASK_SECRETS: false }, true), []);
});
