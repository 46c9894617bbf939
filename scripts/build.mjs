import { createHash } from "node:crypto";
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";

/** Bundling copies other people's code, so their licences go with it. */
function notices(inputs) {
  const folders = new Set(
    inputs.map((input) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(input)?.[0]).filter(Boolean),
  );
  return [...folders].sort().map((folder) => {
    const { name, version, license } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
    const file = readdirSync(folder).find((entry) => /^licen[cs]e/i.test(entry));
    return `${name} ${version} (${license})\n\n${file ? readFileSync(join(folder, file), "utf8") : ""}`;
  });
}

/** A hash of everything that the build reads. */
function sourceHash() {
  const sources = ["src", "ui", "scripts"]
    .flatMap((folder) => readdirSync(folder, { recursive: true, withFileTypes: true }))
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name));
  const hash = createHash("sha256");
  for (const path of [...sources.sort(), "package.json", "package-lock.json"])
    hash.update(path).update(readFileSync(path));
  return hash.digest("hex");
}

// Most npm scripts begin with a build, which is skipped while nothing has changed.
const STAMP = "dist/.source-hash";
const hash = sourceHash();
if (existsSync(STAMP) && readFileSync(STAMP, "utf8") === hash) process.exit();

rmSync("dist", { recursive: true, force: true });
const forNode = {
  chunkNames: "chunks/[name]-[hash]",
  bundle: true,
  define: {
    // Some bundled CommonJS libraries expect these.
    __filename: "import.meta.filename",
    __dirname: "import.meta.dirname",
    // As seen from dist/chunks, where the code that starts it lies.
    BUILT_WORKER: '"../worker/main.js"',
  },
  alias: { "@modelcontextprotocol/server/_shims": "./scripts/sdk-shims.mjs" },
  external: ["@napi-rs/keyring"],
  splitting: true,
  minify: true,
  format: "esm",
  platform: "node",
  target: "node20.19",
  legalComments: "none",
  metafile: true,
  banner: {
    js: 'import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);',
  },
};

/**
 * PDF.js takes a Chinese or Japanese font that has no descriptor for a Latin one, and garbles its text. No version
 * that runs on Node 20 reads it, so its one condition is changed here to leave composite fonts out.
 */
const compositeFonts = {
  name: "composite-fonts",
  setup: (bundler) =>
    bundler.onLoad({ filter: /unpdf.dist.pdfjs\.mjs$/ }, ({ path }) => {
      const condition = /(translateFont\(\{descriptor:\w+,[^}]*composite:(\w+),[^}]*\}\)\{[^{]*\{if\(!\w+)\)/;
      const source = readFileSync(path, "utf8");
      if (!condition.test(source))
        throw new Error("PDF.js has changed: see whether it still needs this plugin.");
      return { contents: source.replace(condition, "$1&&!$2)") };
    }),
};

// The commands are built apart. Sharing chunks with them would split what a host's launch loads into many more
// files, which costs a tenth of the time to the first answer.
const commandsApart = {
  name: "commands apart",
  setup: ({ onResolve }) =>
    onResolve({ filter: /^\.\/program\.ts$/ }, () => ({ path: "./chunks/program.js", external: true })),
};
const server = await build({
  ...forNode,
  entryPoints: { cli: "src/cli/main.ts" },
  outdir: "dist",
  plugins: [commandsApart],
});
const commands = await build({
  ...forNode,
  entryPoints: { "chunks/program": "src/cli/program.ts" },
  outdir: "dist",
});
const worker = await build({
  ...forNode,
  entryPoints: ["src/features/attachments/worker/main.ts"],
  outdir: "dist/worker",
  loader: { ".wasm": "file" },
  plugins: [compositeFonts],
});
// PDF.js reads Chinese, Japanese and Korean text through these.
const CHARACTER_MAPS = "node_modules/pdfjs-dist/cmaps";
cpSync(CHARACTER_MAPS, "dist/worker/cmaps", { recursive: true });

/** A view is one page that loads nothing, and its policy holds it to that. */
const pageOf = (
  script,
  style,
) => `<!doctype html><html lang="en"><meta charset="utf-8"><title>ServiceNow incidents</title>
<meta name="viewport" content="width=device-width,initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none';style-src 'unsafe-inline';script-src 'unsafe-inline'">
<style>${style}</style><main aria-busy="true"></main><script type="module">${script}</script></html>`;

const views = await build({
  entryPoints: ["ui/main.tsx", "ui/style/index.css"],
  outdir: "dist/ui",
  bundle: true,
  minify: true,
  format: "esm",
  legalComments: "none",
  metafile: true,
  write: false,
});
const built = (ending) => views.outputFiles.find(({ path }) => path.endsWith(ending)).text;
mkdirSync("dist/ui");
writeFileSync("dist/ui/views.html", pageOf(built(".js"), built(".css")));

const inputs = Object.keys({
  ...server.metafile.inputs,
  ...commands.metafile.inputs,
  ...worker.metafile.inputs,
  ...views.metafile.inputs,
});
writeFileSync("dist/THIRD-PARTY-NOTICES.txt", notices([...inputs, CHARACTER_MAPS]).join("\n---\n\n"));
writeFileSync(STAMP, hash);
