// The rules of docs/architecture.md, held on the source. Each is also tried on a planted fault.
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join, posix } from "node:path";
import { test } from "node:test";
import { ROOT } from "./support/files.ts";

const LAYERS =
  "cli app mcp tools output features writes tables records policy store instance servicenow auth config core".split(
    " ",
  );
const rank = (path) => LAYERS.indexOf(path.split("/")[0]);

/** These give rows that the policy has not judged. */
const UNJUDGED =
  /^(servicenow\/(api|aggregate|attachments|connection)|policy\/redaction|records\/scoped-api|tables\/incident\/family)\.ts$/;
/** They build the Reader and the Writer, through which everything else above writes/ goes. */
const BUILDERS = ["features/account.ts", "features/call.ts"];
const POLICY_SETTING =
  /(?<![\w`"])(MODE|READ_ONLY|GROUPS|HIDDEN_FIELDS|TASK_TABLES|CONFIRM|ALERTS|TASK_WRITES|FOLLOW_UPS)\b/;

const PROTOCOL_TEXT =
  /\b(structuredContent:|requestedSchema|(contents|messages): \[|type: "(text|image)"|notifications\/progress)/;

const SOURCE = Object.fromEntries(
  readdirSync(join(ROOT, "src"), { recursive: true })
    .filter((path) => path.endsWith(".ts"))
    .map((path) => [path.replaceAll("\\", "/"), readFileSync(join(ROOT, "src", path), "utf8")]),
);

/** Static, dynamic and type imports alike. A file is named by its path in src/, and a package by its name. */
const importsOf = (files) =>
  Object.entries(files).flatMap(([from, text]) =>
    [...text.matchAll(/(?:\bfrom |\bimport ?\(?)\s*"([^"\s]+)"/g)].map(([, to]) => [
      from,
      to.startsWith(".") ? posix.join(posix.dirname(from), to) : to,
    ]),
  );

const importsWhere = (isFault) => (files) =>
  importsOf(files)
    .filter(([from, to]) => isFault(from, to))
    .map((pair) => pair.join(" > "));

const filesWith = (pattern, allowed) => (files) =>
  Object.keys(files).filter((path) => !allowed.test(path) && pattern.test(files[path]));

function cyclesIn(edges) {
  const [cycles, done] = [[], new Set()];
  const visit = (node, path) => {
    if (path.includes(node)) return cycles.push([...path.slice(path.indexOf(node)), node].join(" > "));
    if (done.has(node)) return;
    for (const to of new Set(edges.filter(([from]) => from === node).map(([, to]) => to)))
      visit(to, [...path, node]);
    done.add(node);
  };
  for (const [from] of edges) visit(from, []);
  return cycles;
}

const featureOf = (path) => /^features\/([^/]+)\//.exec(path)?.[1];

const RULES = [
  {
    name: "every folder is a layer, and imports run downward",
    faultsIn: importsWhere(
      (from, to) =>
        !from.startsWith("simulator/") &&
        (rank(from) < 0 || (to.endsWith(".ts") && rank(to) >= 0 && rank(to) < rank(from))),
    ),
    planted: [
      ...LAYERS.slice(1).map((layer, index) => ({
        [`${layer}/a.ts`]: `import type { A } from "../${LAYERS[index]}/b.ts";`,
      })),
      { "core/a.ts": 'await import("../cli/b.ts");' },
      { "misc/a.ts": 'import "../core/b.ts";' },
    ],
  },
  {
    name: "no file is in a cycle",
    faultsIn: (files) => cyclesIn(importsOf(files)),
    planted: [{ "core/a.ts": 'import type { B } from "./b.ts";', "core/b.ts": 'export * from "./a.ts";' }],
  },
  {
    name: "no feature is in a cycle",
    faultsIn: (files) =>
      cyclesIn(
        importsOf(files)
          .map((pair) => pair.map(featureOf))
          .filter(([from, to]) => from && to && from !== to),
      ),
    planted: [{ "features/x/a.ts": 'import "../y/a.ts";', "features/y/b.ts": 'import "../x/b.ts";' }],
  },
  {
    name: "nothing above writes/ reads around records/",
    faultsIn: importsWhere(
      (from, to) =>
        rank(from) >= 0 &&
        rank(from) < LAYERS.indexOf("writes") &&
        UNJUDGED.test(to) &&
        !BUILDERS.includes(from) &&
        !(from.startsWith("app/") && to === "servicenow/connection.ts"),
    ),
    planted: [
      { "features/x/a.ts": 'import "../../servicenow/api.ts";' },
      { "output/a.ts": 'import "../policy/redaction.ts";' },
    ],
  },
  {
    name: "writes/ names no class of record",
    faultsIn: (files) =>
      Object.keys(files).filter((path) => path.startsWith("writes/") && /incident/i.test(files[path])),
    planted: [{ "writes/a.ts": 'api.write("incident");' }],
  },
  {
    name: "a write is sent only by commit, and committed only by run",
    faultsIn: (files) => [
      ...importsWhere((from, to) => to === "writes/commit.ts" && from !== "writes/dispatch.ts")(files),
      ...importsWhere((from, to) => to === "writes/dispatch.ts" && from !== "writes/run.ts")(files),
      ...Object.keys(files).filter(
        (path) => path !== "writes/commit.ts" && /\b(write|prepared)\.send\(/.test(files[path]),
      ),
    ],
    planted: [{ "writes/a.ts": 'import "./commit.ts";' }, { "features/a.ts": "await prepared.send();" }],
  },
  {
    name: "only policy/ reads the policy's settings",
    faultsIn: (files) =>
      Object.keys(files).filter(
        (path) => !/^(policy|config|simulator)\//.test(path) && POLICY_SETTING.test(files[path]),
      ),
    planted: [{ "features/a.ts": "if (settings.GROUPS) f();" }, { "mcp/a.ts": "const { MODE } = surface;" }],
  },
  {
    name: "only output/ builds the protocol's messages that carry text",
    faultsIn: filesWith(PROTOCOL_TEXT, /^(output\/|core\/html\/|simulator\/)/),
    planted: [
      { "mcp/a.ts": 'return { content: [{ type: "text", text }] };' },
      { "mcp/a.ts": "return { ...result, structuredContent: value };" },
      { "mcp/a.ts": "return { contents: [{ uri, text }] };" },
      { "mcp/a.ts": "inputRequired.elicit({ message, requestedSchema });" },
    ],
  },
  {
    name: "commands print through output/, except for the settings and the entry that are to be copied",
    faultsIn: filesWith(/\bconsole\.(?!log\(entry\()\w+\(/, /^(output\/terminal|app\/demo)\.ts/),
    planted: [{ "cli/a.ts": "console.error(failure.message);" }],
  },
  {
    // An alert's text is cut on its way in, to fit the instance's columns.
    name: "nothing below output/ shortens text",
    faultsIn: filesWith(
      /\bshorten\(/,
      /^(features\/alerts\/|mcp\/|tools\/|output\/|core\/words\.ts|servicenow\/response\.ts)/,
    ),
    planted: [{ "features/a.ts": "return shorten(note, 90);" }],
  },
  {
    name: "only output/ and the attachments' worker convert HTML",
    faultsIn: importsWhere(
      (from, to) =>
        to.startsWith("core/html/") && !/^(output|core\/html|features\/attachments\/worker)\//.test(from),
    ),
    planted: [{ "features/a.ts": 'import "../core/html/plain-text.ts";' }],
  },
  {
    name: "the simulator shares no code with the client, which only commands start it from",
    faultsIn: importsWhere((from, to) =>
      from.startsWith("simulator/")
        ? to.endsWith(".ts") && rank(to) >= 0
        : to.startsWith("simulator/") && rank(from) > LAYERS.indexOf("app"),
    ),
    planted: [
      { "simulator/a.ts": 'import "../core/b.ts";' },
      { "features/a.ts": 'import "../simulator/index.ts";' },
    ],
  },
  {
    name: "nothing below mcp/ knows the protocol",
    faultsIn: importsWhere(
      (from, to) => to.startsWith("@modelcontextprotocol/") && rank(from) > LAYERS.indexOf("mcp"),
    ),
    planted: [{ "tools/a.ts": 'import "@modelcontextprotocol/server";' }],
  },
];

for (const { name, faultsIn, planted } of RULES)
  test(name, () => {
    for (const files of planted) assert.equal(faultsIn(files).length, 1, JSON.stringify(files));
    assert.deepEqual(faultsIn(SOURCE), []);
  });
