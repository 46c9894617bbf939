import type { Runtime } from "../app/runtime.ts";
import { startTeamServer } from "../app/team.ts";
import { once } from "../core/once.ts";

export async function serve(runtime: Runtime, address: { host: string; port: number }) {
  const { url, drain } = await startTeamServer(runtime, address);
  const { log } = runtime.platform;
  // The listener stays, because a library that tidies up on exit raises the signal again once it is the last one.
  const stop = once(async () => {
    log("info", "stopping");
    await drain();
    process.exit();
  });
  for (const signal of ["SIGTERM", "SIGINT"]) process.on(signal, stop);
  log("info", "listening", { url });
}
