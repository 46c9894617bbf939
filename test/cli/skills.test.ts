import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { openDesk } from "../support/desk.ts";
import { ROOT } from "../support/files.ts";
import { run } from "../support/program.ts";

const skill = (name) => readFileSync(join(ROOT, "skills", name, "SKILL.md"), "utf8");

test("each skill but the command line's says what a prompt says", async () => {
  const texts = [];
  for (const MODE of ["full", "requester"]) {
    const { client } = await openDesk({ settings: { MODE } });
    for (const { name, arguments: parameters } of (await client.listPrompts()).prompts) {
      // An argument that is not shaped like a time would be read as more of the one before it.
      const given = Object.fromEntries(parameters.map(({ name }) => [name, `today <${name}>`]));
      const { messages } = await client.getPrompt({ name, arguments: given });
      texts.push(messages[0].content.text.replace(/"today (<\w+>)"/g, "`$1`"));
    }
  }
  const others = readdirSync(join(ROOT, "skills")).filter(
    (name) => !texts.some((text) => skill(name).includes(text)),
  );
  assert.deepEqual(others, ["servicenow-command-line"]);
});

test("the command line's examples run", async () => {
  const examples = skill("servicenow-command-line").match(/(?<=^servicenow-mcp ).*/gm);
  assert.ok(examples.length > 0);
  for (const example of examples) {
    const words = example.split(" ").map((word) => word.replaceAll("'", ""));
    const { code, stdout, stderr } = await run(["--demo", ...words]);
    assert.equal(code, 0, `${example}: ${stdout}${stderr}`);
    assert.doesNotMatch(stdout, /undefined/);
  }
});
