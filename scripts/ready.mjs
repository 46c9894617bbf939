// Lets `npm test` and `npm run demo` work on a fresh clone: installs what is missing, then builds.
import { execSync } from "node:child_process";
import { statSync } from "node:fs";

const changed = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;

if (changed("node_modules/.package-lock.json") < changed("package-lock.json")) {
  execSync("npm ci --include=dev --ignore-scripts --no-audit --no-fund --loglevel=error", {
    stdio: ["ignore", 2, 2],
  });
}
execSync(`"${process.execPath}" scripts/build.mjs`, { stdio: "inherit" });
