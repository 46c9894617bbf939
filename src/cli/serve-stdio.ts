import type { GlobalOptions } from "../app/environment.ts";
import { loadRuntime } from "../app/runtime.ts";
import { createBackend } from "../app/wiring.ts";
import { serveOverStdio } from "../mcp/transports/stdio.ts";

export async function serveStdio(options: GlobalOptions) {
  const { environment, platform } = await loadRuntime(options);
  if (environment.ignored?.length)
    platform.log("info", "variables_ignored", { names: environment.ignored.join(", ") });
  serveOverStdio(createBackend(environment, platform));
}
