import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join, posix } from "node:path";
import { test } from "node:test";
import { ROOT } from "../support/files.ts";
import { filesIn, PAGES, read } from "./pages.ts";

const withoutCode = (page) => page.replace(/^```.*?^```$/gms, "");

/** As GitHub makes them from headings. */
const anchorsOf = (path) =>
  [...withoutCode(read(path)).matchAll(/^#+ (.+)$/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\p{L}\p{N}_ -]/gu, "")
      .replaceAll(" ", "-"),
  );

function resolves(target) {
  const [path, anchor] = target.split("#");
  return existsSync(join(ROOT, path)) && (!anchor || anchorsOf(path).includes(anchor));
}

test("every link and anchor in the manual, the changelog and the skills resolves", () => {
  const links = PAGES.flatMap((page) =>
    [...withoutCode(read(page)).matchAll(/\]\((?!https?:)([^)\s]+)\)/g)].map(([, link]) => ({
      page,
      target: link.startsWith("#") ? page + link : posix.join(posix.dirname(page), link),
    })),
  );
  assert.ok(links.length > 100);
  assert.deepEqual(
    links.filter(({ target }) => !resolves(target)),
    [],
  );
});

test("every page that a message, comment or script names exists", () => {
  const mentions = ["src", "ui", "scripts", "bench", "deploy", ".github"]
    .flatMap((folder) => filesIn(folder, /\.(tsx?|mjs|sh|ya?ml|conf)$/))
    .flatMap((file) =>
      (read(file).match(/\bdocs\/[\w-]+\.md(#[\w-]+)?/g) ?? []).map((target) => ({ file, target })),
    );
  assert.ok(mentions.length > 5);
  assert.deepEqual(
    mentions.filter(({ target }) => !resolves(target)),
    [],
  );
});

test("a missing page or heading does not resolve", () => {
  assert.deepEqual(["README.md#limits", "README.md#nowhere", "docs/nowhere.md"].map(resolves), [
    true,
    false,
    false,
  ]);
});

test("the README links to every page", () => {
  assert.deepEqual(
    filesIn("docs", /\.md$/).filter((path) => !read("README.md").includes(`(${path}`)),
    [],
  );
});
