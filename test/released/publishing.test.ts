import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import manifest from "../../package.json" with { type: "json" };
import { ROOT, tempFolder } from "../support/files.ts";

/** Runs the package's own `prepublishOnly`, as `npm publish` does, in a copy with another address. */
function beforePublishing(repository, GITHUB_REPOSITORY = "") {
  const cwd = tempFolder();
  cpSync(join(ROOT, "scripts"), join(cwd, "scripts"), { recursive: true });
  const scripts = { prepublishOnly: manifest.scripts.prepublishOnly, check: "echo checked" };
  const url = `git+https://github.com/${repository}.git`;
  writeFileSync(join(cwd, "package.json"), JSON.stringify({ scripts, repository: { url } }));
  const env = { ...process.env, GITHUB_REPOSITORY, npm_config_update_notifier: "false" };
  return spawnSync("npm run --silent prepublishOnly", { cwd, env, shell: true, encoding: "utf8" });
}

test("publishing stops at a placeholder, at another repository's name, and at no owner", () => {
  for (const [{ status, stderr }, reason] of [
    [beforePublishing("OWNER/desk"), /still the placeholder/],
    [beforePublishing("acme/desk", "fork/desk"), /This is fork\/desk/],
    [beforePublishing("desk"), /must read git\+https/],
  ]) {
    assert.equal(status, 1);
    assert.match(stderr, reason);
  }
  const { status, stdout } = beforePublishing("acme/desk", "acme/desk");
  assert.deepEqual([status, stdout.trim()], [0, "checked"]);
});

test("the SBOM lists what is bundled or installed, and no build tool", () => {
  const path = join(tempFolder(), "sbom.json");
  execFileSync(process.execPath, ["scripts/pack-sbom.mjs", path], { cwd: ROOT });
  const { components } = JSON.parse(readFileSync(path, "utf8"));
  const scopes = (library) => components.filter(({ name }) => name === library).map(({ scope }) => scope);
  // One each from the server, the attachment worker and the views.
  for (const library of ["undici", "unpdf", "preact"]) assert.deepEqual(scopes(library), ["required"]);
  assert.deepEqual(scopes("@napi-rs/keyring"), ["optional"]);
  for (const library of ["typescript", "esbuild", "playwright-core"]) assert.deepEqual(scopes(library), []);
});
