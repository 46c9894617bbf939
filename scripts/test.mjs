// Runs the test files named on the command line, or all of them. Words that begin with -- go to Node's test runner.
// Each file runs in a process of its own, so they are bundled once beforehand instead of being compiled by each.
import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { availableParallelism } from "node:os";
import { dirname, join, relative } from "node:path";
import { pathToFileURL } from "node:url";
import { build } from "esbuild";

/** The slowest files start first, so that none is left running alone at the end. */
const SLOW = /\b(ui|store|oracle|cli|transports|attachments|real-log|count|crashes)\b/;
/** Packages that read files of their own at run time, and so cannot be bundled. */
const UNBUNDLED = ["@napi-rs/keyring", "esbuild", "oidc-provider", "playwright-core"];

const words = process.argv.slice(2);
const flags = words.filter((word) => word.startsWith("--"));
const named = words.filter((word) => !flags.includes(word));
const everyFile = () =>
  readdirSync("test", { recursive: true })
    .filter((name) => name.endsWith(".test.ts"))
    .map((name) => join("test", name));
const files = (named.length > 0 ? named : everyFile()).sort((a, b) => SLOW.test(b) - SLOW.test(a));

/** Our modules go on seeing their own location. Libraries get an empty source map, which is quicker to load. */
const sources = {
  name: "sources",
  setup({ onLoad }) {
    onLoad({ filter: /\.[cm]?[jt]s$/ }, ({ path }) => {
      const text = readFileSync(path, "utf8");
      if (path.includes("node_modules"))
        return {
          contents: `${text}\n//# sourceMappingURL=data:application/json,{"version":3,"sources":[""],"mappings":"A"}`,
          loader: "default",
        };
      const meta = { url: pathToFileURL(path).href, dirname: dirname(path) };
      const contents = text.replace(/import\.meta\.(url|dirname)/g, (_, name) => JSON.stringify(meta[name]));
      return { contents, loader: "default" };
    });
  },
};

mkdirSync("build", { recursive: true });
const outdir = mkdtempSync(join("build", "test-"));
try {
  // The runner sorts its files by name, so each name begins with its position.
  const entryPoints = files.map((file, position) => ({
    in: file,
    out: `${String(position).padStart(3, "0")}-${relative("test", file).replace(/\W/g, "-")}`,
  }));
  await build({
    entryPoints,
    outdir,
    bundle: true,
    splitting: true,
    format: "esm",
    platform: "node",
    target: "node20.19",
    external: UNBUNDLED,
    loader: { ".wasm": "binary" },
    sourcemap: true,
    sourcesContent: false,
    plugins: [sources],
    banner: { js: 'const require=process.getBuiltinModule("module").createRequire(import.meta.url);' },
  });
  const runner = [
    "--enable-source-maps",
    "--test",
    `--test-reporter=${process.stdout.isTTY ? "spec" : "tap"}`,
    // Many tests wait for a child process or a timer, so one more than there are cores keeps them all busy.
    `--test-concurrency=${Math.min(availableParallelism() + 1, 6)}`,
    ...flags,
    ...entryPoints.map(({ out }) => join(outdir, `${out}.js`)),
  ];
  process.exitCode = spawnSync(process.execPath, runner, { stdio: "inherit" }).status ?? 1;
} finally {
  rmSync(outdir, { recursive: true });
}
