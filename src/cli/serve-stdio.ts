import { serveOverStdio } from "../transports/stdio.ts";
import type { GlobalOptions } from "./environment.ts";
import { loadRuntime } from "./runtime.ts";
import { createBackend } from "./wiring.ts";

export async function serveStdio(options: GlobalOptions) {
  const { environment, around } = await loadRuntime(options);
  serveOverStdio(createBackend(environment, around));
}
