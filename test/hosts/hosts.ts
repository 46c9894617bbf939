// What a model is shown inside the real assistants. Run by `npm run test:hosts`, and not by `npm test`.
import assert from "node:assert/strict";
import { exec } from "node:child_process";
import { cpSync, readdirSync, writeFileSync } from "node:fs";
import { networkInterfaces } from "node:os";
import { join } from "node:path";
import { describe, test } from "node:test";
import { promisify } from "node:util";
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { TOOLS } from "../../src/tools/index.ts";
import { serveInstance } from "../support/company.ts";
import { ROOT, tempFile, tempFolder } from "../support/files.ts";
import { CLI } from "../support/program.ts";
import { ASSISTANTS } from "./assistants.ts";
import { scriptedModel } from "./scripted-model.ts";

assert.ok(
  process.env.HOSTS_FOLDER && Object.keys(networkInterfaces()).join() === "lo",
  "The assistants run only where they cannot call out: use npm run test:hosts.",
);

const MARKS = { list: 850, update: 120 };

/** Someone with a new home folder, at work in a project whose .env names another instance. */
async function newPerson(t) {
  const own = await serveInstance(t, { behaviours: { writeProtectedFields: ["urgency"] } });
  const other = await serveInstance(t, { incidentCount: 0 });
  const [home, project] = [tempFolder(), tempFolder()];
  writeFileSync(join(project, ".env"), `SERVICENOW_INSTANCE_URL=${other.server.url}\n`);
  const env = { HOME: home, PATH: `${process.env.HOSTS_FOLDER}/node_modules/.bin:${process.env.PATH}` };
  async function sh(command, more = {}) {
    const running = promisify(exec)(`exec ${command}`, {
      cwd: project,
      env: { ...env, ...more },
      timeout: 240_000,
    });
    running.child.stdin.end();
    return (await running).stdout;
  }
  const { username, password } = own.sim.account;
  const setUp = (cli, client) =>
    sh(
      `node ${cli} setup --instance ${own.server.url} --auth basic --username ${username} --client ${client}`,
      {
        SERVICENOW_PASSWORD: password,
      },
    );
  return { home, sh, setUp, sim: own.sim, otherSim: other.sim };
}

/** A list, a write that does not take, an error and an image. */
async function converse(t, assistant, person) {
  const { sim } = person;
  const { unassigned, withAttachments } = sim.landmarks;
  const number = (id) => sim.row("incident", id).number;
  const { url, shown } = await scriptedModel(t, [
    ["list_incidents", {}],
    ["update_incident", { identifier: number(unassigned), fields: { assigned_to: "me", urgency: "1" } }],
    ["list_incidents", { query: "priorty=1" }],
    ["read_attachment", { identifier: number(withAttachments), attachment: "screenshot.png" }],
  ]);
  await assistant.converse(person, url);
  assert.equal(shown.results.length, 4, `offered: ${shown.tools.map(({ name }) => name)}`);
  const [list, update, error, image] = shown.results;
  const ours = shown.tools.filter(({ name }) => TOOLS.some((tool) => name?.endsWith(tool.name)));
  const tokens = {
    tools: countTokens(JSON.stringify(ours)),
    list: countTokens(list.text),
    update: countTokens(update.text),
    notAppliedAt: countTokens(update.text.split("Not applied")[0]),
    error: countTokens(error.text),
    images: image.images.length,
  };
  t.diagnostic(`${t.name}: ${JSON.stringify(tokens)}`);
  return { list, update, error, image, tokens, ours, request: shown.request };
}

function assertServedWell({ sim, otherSim }, { list, update, error, image, tokens, ours }) {
  assert.deepEqual(otherSim.requests, [], "the project's .env was obeyed");
  assert.equal(ours.length, TOOLS.filter(({ needs }) => !needs).length);

  assert.match(list.text, /20 of 300 incidents/);
  assert.equal(new Set(list.text.match(/INC\d{7}/g)).size, 20);
  assert.ok(tokens.list <= MARKS.list, `${tokens.list} tokens: ${list.text}`);

  const stored = sim.row("incident", sim.landmarks.unassigned);
  assert.ok(stored.assigned_to && stored.urgency !== "1");
  assert.match(update.text, /Not applied: `urgency`/);
  assert.ok(tokens.update <= MARKS.update, `${tokens.update} tokens: ${update.text}`);

  assert.match(error.text, /invalid_input: .*priorty.*priority/);

  const file = sim.rows("sys_attachment").find(({ file_name }) => file_name === "screenshot.png");
  assert.deepEqual(image.images, [Buffer.from(sim.attachmentBytes(file.sys_id)).toString("base64")]);
}

describe("in real assistants", { concurrency: 2 }, () => {
  for (const [title, assistant] of Object.entries(ASSISTANTS)) {
    test(`${title}, with the entry from setup`, async (t) => {
      const person = await newPerson(t);
      await assistant.addEntry(person, await person.setUp(CLI, assistant.client));
      assertServedWell(person, await converse(t, assistant, person));
    });

    test(`${title}, with the plugin`, async (t) => {
      const person = await newPerson(t);
      // Away from the checkout, so that it cannot lean on node_modules.
      const plugin = tempFolder();
      cpSync(join(ROOT, "plugin"), plugin, { recursive: true });
      await person.setUp(join(plugin, "dist/cli.js"), "plugin");
      await assistant.addPlugin(person, plugin);
      const shown = await converse(t, assistant, person);
      assertServedWell(person, shown);
      for (const skill of readdirSync(join(ROOT, "skills"))) assert.ok(shown.request.includes(skill), skill);
    });

    test(`${title}, with a bare entry and a slow start`, async (t) => {
      const person = await newPerson(t);
      await person.setUp(CLI, "plugin");
      // Late, as on a busy machine: a host that does not wait for the server fails here every time, not now and then.
      const late = tempFile("late.sh", 'sleep 5 && exec node "$@"');
      const launch = { command: "sh", args: [late, CLI, "--user-config", "--pinned"] };
      await assistant.addEntry(person, assistant.plainEntry(launch));
      assertServedWell(person, await converse(t, assistant, person));
    });
  }

  test("Claude Code, with nobody at a terminal, shows that a leak was stopped", async (t) => {
    const [assistant, person] = [ASSISTANTS["Claude Code"], await newPerson(t)];
    const { sim } = person;
    const [source, target] = [sim.landmarks.catchUp, sim.landmarks.unassigned].map((id) =>
      sim.row("incident", id),
    );
    const text = "The finance director's laptop was seized by legal, and nobody else may hear of it";
    sim.addJournal(source.sys_id, { field: "work_notes", text });
    await assistant.addEntry(person, await person.setUp(CLI, assistant.client));
    const { url, shown } = await scriptedModel(t, [
      ["get_incident", { identifier: source.number }],
      ["add_incident_comment", { identifier: target.number, field: "comments", text }],
    ]);
    await assistant.converse(person, url);
    const [read, refusal] = shown.results;
    t.diagnostic(refusal.text);
    assert.ok(read.text.includes(text));
    assert.match(refusal.text, RegExp(`policy: .*laptop.* repeats a work note of ${source.number}`));
    assert.ok(!sim.journal(target.sys_id).some((entry) => entry.text === text));
  });

  test("without --pinned, the project's .env that Gemini CLI passes on cannot redirect the saved password", async (t) => {
    const [assistant, person] = [ASSISTANTS["Gemini CLI"], await newPerson(t)];
    await person.setUp(CLI, "plugin");
    await assistant.addEntry(
      person,
      assistant.plainEntry({ command: process.execPath, args: [CLI, "--user-config"] }),
    );
    await assistant.converse(person, (await scriptedModel(t, [["list_incidents", {}]])).url);
    assert.deepEqual(person.otherSim.requests, []);
  });
});
