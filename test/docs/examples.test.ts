// Runs each `example` block of the manual on a fresh simulator. `npm run examples` rewrites their output.
//
// A block holds calls, each a line `tool {json}` followed by its text. A last line of `…` stands for the rest of
// the text, and `…` at the end of a line for the rest of that line. After the word `example` may come settings,
// such as `ALERTS=true`, a simulator profile, `requester`, and `approves` for a person who says yes when asked.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { createSimulator, PROFILE_NAMES } from "../../src/simulator/index.ts";
import { openDesk, testClock } from "../support/desk.ts";
import { ROOT, tempFolder } from "../support/files.ts";
import { PAGES, read } from "./pages.ts";

const BLOCK = /^```example(.*)\n([^`]*(?:`(?!``)[^`]*)*)^```$/gm;
const CALL = /^([a-z_]+) (\{.*\})$/;

async function deskFor(options) {
  const words = options.split(" ");
  const settings = Object.fromEntries(
    [...options.matchAll(/(\w+)=(?:"(.*?)"|(\S+))/g)].map(([, name, quoted, bare]) => [name, quoted ?? bare]),
  );
  const clock = testClock();
  const sim = createSimulator({
    profile: PROFILE_NAMES.find((name) => words.includes(name)),
    now: clock.now,
  });
  const isRequester = words.includes("requester");
  const folder = settings.EXPORT_DIR && tempFolder();
  const desk = await openDesk({
    sim,
    clock,
    account: isRequester ? sim.addAccount({ userName: "tom.becker", roles: [] }) : undefined,
    settings: {
      ...settings,
      ...(isRequester && { MODE: "requester" }),
      ...(folder && { EXPORT_DIR: folder }),
    },
    onElicit: words.includes("approves")
      ? () => ({ action: "accept", content: { approve: true } })
      : undefined,
  });
  return async (tool, given) => {
    const { text } = await desk.call(tool, JSON.parse(given));
    return folder ? text.replaceAll(join(folder, "/"), `${settings.EXPORT_DIR}/`) : text;
  };
}

/** The real text, cut where the page cuts it. */
function cutAs(shown, text) {
  const lines = text.trimEnd().split("\n");
  const kept =
    shown.at(-1) === "…" && lines.length >= shown.length ? [...lines.slice(0, shown.length - 1), "…"] : lines;
  return kept.map((line, at) => {
    const width = (shown[at] ?? "").length - 1;
    return /.…$/.test(shown[at] ?? "") && line.length > width ? `${line.slice(0, width)}…` : line;
  });
}

async function rerun(options, body) {
  const call = await deskFor(options);
  const parts = [];
  for (const part of body.trimEnd().split(/\n\n(?=[a-z_]+ \{.*\}$)/m)) {
    const [line, ...shown] = part.split("\n");
    const [, tool, given] = CALL.exec(line);
    parts.push([line, ...cutAs(shown, await call(tool, given))].join("\n"));
  }
  return `\`\`\`example${options}\n${parts.join("\n\n")}\n\`\`\``;
}

for (const path of PAGES.filter((path) => read(path).includes("\n```example"))) {
  test(`the examples in ${path} show what the server answers`, async () => {
    const page = read(path);
    const blocks = [];
    for (const [, options, body] of page.matchAll(BLOCK)) blocks.push(await rerun(options, body));
    assert.equal(blocks.length, page.split("\n```example").length - 1);
    const actual = page.replace(BLOCK, () => blocks.shift());
    if (process.argv.includes("--update")) writeFileSync(join(ROOT, path), actual);
    assert.deepEqual(read(path).split("\n"), actual.split("\n"));
  });
}

test("the calls in the agents' table of questions succeed", async () => {
  const calls = [...read("docs/agents.md").matchAll(/\| `([a-z_]+) (\{.*\})` \|/g)];
  assert.ok(calls.length > 0);
  const desk = await openDesk();
  for (const [, tool, given] of calls) await desk.ok(tool, JSON.parse(given));
});

test("each hand-written page of the manual opens with an example", () => {
  const opensWith = (path) => /^```(\w*)/m.exec(read(path))?.[1];
  const lacking = PAGES.filter(
    (path) =>
      /^(README|docs)/.test(path) && !read(path).includes("<!-- Generated") && opensWith(path) !== "example",
  );
  assert.deepEqual(
    lacking.filter((path) => path !== "docs/measurements.md"),
    [],
  );
});
