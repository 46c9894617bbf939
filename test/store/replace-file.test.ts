import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { replaceFile } from "../../src/core/replace-file.ts";
import { tempFile } from "../support/files.ts";

test("a file is saved although a scanner holds it for a moment, as on Windows", async (t) => {
  const path = tempFile("entry.json", "old");
  const rename = t.mock.method(fs, "rename");
  rename.mock.mockImplementationOnce((_from, _to, done) =>
    done(Object.assign(new Error(), { code: "EPERM" })),
  );
  await replaceFile(path, "new");
  assert.deepEqual([fs.readFileSync(path, "utf8"), rename.mock.callCount()], ["new", 2]);
});
