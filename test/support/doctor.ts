import { examine } from "../../src/cli/doctor/examine.ts";
import { readSettings } from "../../src/config/settings.ts";
import { createLog } from "../../src/core/log.ts";
import { createSimulator } from "../../src/simulator/index.ts";
import { signInWays } from "./company.ts";
import { ORIGIN, prefixed, stored, testClock } from "./desk.ts";
import { tempFolder } from "./files.ts";

/** Gives the latest incident what some probes need to see: a note with a `<`, and a caller who has left. */
function addEvidence(sim, clock) {
  const { sys_id } = sim.rows("incident").findLast((row) => row.state === "2" && sim.canRead(row.sys_id));
  const leaver = sim.insert("sys_user", { user_name: "leaver", name: "Lee Leaver", active: "false" });
  clock.advance(1000);
  sim.update("incident", sys_id, { caller_id: leaver.sys_id });
  sim.addJournal(sys_id, { field: "work_notes", text: "load < 5", time: stored(clock.now()) });
}

/**
 * Runs doctor's reads in this process, on a simulator.
 * `through(url, send)` stands between the two, for oddities that the simulator has no switch for.
 */
export async function examineSimulator({ way = "basic", settings, arrange, through, ...options } = {}) {
  const clock = testClock();
  const sim = createSimulator({ incidentCount: 120, ...options, now: clock.now });
  addEvidence(sim, clock);
  const signIn = (await signInWays(sim))[way];
  const variables = prefixed({ INSTANCE_URL: ORIGIN, ...signIn, ...settings, ...arrange?.(sim) });
  const fetch = through ? (url, init) => through(new URL(url), (to) => sim.fetch(to, init)) : sim.fetch;
  const examination = await examine({
    environment: { ...readSettings(variables), doubts: [] },
    platform: {
      clock,
      fetch,
      log: createLog("error", () => {}),
      configFolder: tempFolder(),
      loginCommand: "login",
    },
  });
  const verdicts = Object.fromEntries([
    ...examination.findings.map(({ check, status }) => [`check ${check}`, status]),
    ...examination.assumptions.map(({ id, verdict }) => [id, verdict]),
  ]);
  return { sim, examination, verdicts };
}

/** For `through`: changes the `result` of each successful answer on a path. */
export const rewriting = (path, change) => async (url, send) => {
  const response = await send(url);
  if (!response.ok || !path.test(url.pathname)) return response;
  const { result } = await response.json();
  return Response.json({ result: change(result) }, { headers: response.headers });
};
