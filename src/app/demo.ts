import { USUAL_TASK_WRITES } from "../config/schema.ts";
import type { Variables } from "../config/settings.ts";
import { invalid } from "../core/failure.ts";
import { createSimulator, listen, PROFILE_NAMES, type Simulator } from "../simulator/index.ts";
import { isConnectionVariable } from "./environment.ts";

const REQUESTER = "requester";

/** The requester is someone with no role, on the stock instance. */
function simulatorFor(name: string): Simulator {
  if (name === REQUESTER) {
    const simulator = createSimulator();
    simulator.account = simulator.addAccount({ userName: "tom.becker", roles: [] });
    return simulator;
  }
  const profile = PROFILE_NAMES.find((known) => known === name);
  if (!profile) throw invalid(`--demo takes one of ${[...PROFILE_NAMES, REQUESTER].join(", ")}.`);
  return createSimulator({ profile });
}

const settingsReaching = ({ account }: Simulator, url: string) => ({
  SERVICENOW_INSTANCE_URL: url,
  SERVICENOW_USERNAME: account.username,
  SERVICENOW_PASSWORD: account.password,
});

const modeOf = (name: string) => (name === REQUESTER ? { SERVICENOW_MODE: REQUESTER } : {});

/** A simulator in this process. Policy settings still apply, so that they can be tried out. */
export function startDemo(profile: string) {
  const simulator = simulatorFor(profile);
  return {
    fetch: simulator.fetch,
    redirect: (variables: Variables): Variables => ({
      SERVICENOW_TASK_WRITES: USUAL_TASK_WRITES,
      ...Object.fromEntries(Object.entries(variables).filter(([key]) => !isConnectionVariable(key))),
      ...settingsReaching(simulator, "https://demo.invalid"),
      ...modeOf(profile),
    }),
  };
}

export async function simulate(profile: string, port: number) {
  const simulator = simulatorFor(profile);
  const { url } = await listen(simulator, { port });
  console.log(
    `# A simulated instance (${profile}). Its data lasts until it is stopped. These settings reach it:`,
  );
  for (const [name, value] of Object.entries({ ...settingsReaching(simulator, url), ...modeOf(profile) }))
    console.log(`${name}=${value}`);
}
