// A program that follows the user docs of the last release must keep working. Result keys that those docs do not
// name are left out of the pinned file, and may change.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { ERROR_CODES } from "../../src/core/codes.ts";
import { surface } from "./surface.ts";

const released = JSON.parse(readFileSync(join(import.meta.dirname, "13384e5.json"), "utf8"));
const current = await surface();

// A list of warnings is still there when the tour happens to leave it empty.
released.resultKeys = released.resultKeys.filter((key) => !key.endsWith("warnings[]: string"));

// Each of these defaults has its upgrade step in the changelog.
const NEW_DEFAULTS = { "CONFIRM=none": "CONFIRM=auto", "RESULTS=both": "RESULTS=auto" };
released.settings = released.settings.map((setting) => NEW_DEFAULTS[setting] ?? setting);

const missing = (before, now) => before.filter((item) => !now.includes(item));

function assertAcceptsAsBefore(before, now, where) {
  assert.equal(now?.type, before.type, where);
  assert.ok((now.minimum ?? -Infinity) <= (before.minimum ?? -Infinity), `${where}: minimum`);
  assert.ok((now.maximum ?? Infinity) >= (before.maximum ?? Infinity), `${where}: maximum`);
  if (now.enum) assert.deepEqual(missing(before.enum ?? ["any text"], now.enum), [], where);
  if (before.items) assertAcceptsAsBefore(before.items, now.items, where);
}

for (const [name, before] of Object.entries(released.tools)) {
  test(`${name} takes its released arguments, and demands no new one`, () => {
    const now = current.tools[name];
    for (const [argument, schema] of Object.entries(before.arguments))
      assertAcceptsAsBefore(schema, now.arguments[argument], argument);
    assert.deepEqual(missing(now.required, before.required), []);
    assert.deepEqual(missing(before.alwaysGives, now.alwaysGives), []);
  });
}

for (const part of ["resultKeys", "prompts", "resources", "settings", "commands"]) {
  test(`the released ${part} are all there`, () => {
    assert.ok(released[part].length > 0);
    assert.deepEqual(missing(released[part], current[part]), []);
  });
}

test("the released error codes are all there", () => {
  const codes = `config invalid_input not_found ambiguous unauthorized forbidden rejected conflict rate_limited
    unavailable timeout connection unexpected_response outcome_unknown policy`;
  assert.deepEqual(missing(codes.split(/\s+/), ERROR_CODES), []);
});
