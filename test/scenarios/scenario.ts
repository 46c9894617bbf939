// What people ask, each in one call unless two are named, judged against the simulator's own data.
import { mock, test } from "node:test";
import { DateTime } from "luxon";
import { openDesk } from "../support/desk.ts";

export const ms = (time) => Date.parse(`${time.replace(" ", "T")}Z`);

let recording: { profile: string; calls: object[] } | undefined;

/** Scenarios that are declared after this run on one profile only. Gives the list that their successful calls go into. */
export function recordScenariosOn(profile) {
  recording = { profile, calls: [] };
  return recording.calls;
}

/** A call that follows a planted fault is not one on a stock instance, and is left out. */
function recordCalls({ client, sim }, title, calls) {
  const addFault = mock.method(sim, "addFault");
  const callTool = client.callTool.bind(client);
  client.callTool = async (request, options) => {
    const result = await callTool(request, options);
    if (!result.isError && addFault.mock.callCount() === 0)
      calls.push({ title, tool: request.name, text: result.content[0].text, data: result.structuredContent });
    return result;
  };
}

/** `scenario` declares a test on a fresh desk of this profile, and `say` picks the profile's language. */
export function scenariosOn(profile) {
  const isLocked = profile === "locked-down";
  const say = (english, portuguese) => (profile === "custom-pt-br" ? portuguese : english);
  const scenario = (title, check, options = {}) =>
    (!recording || recording.profile === profile) &&
    test(title, async () => {
      const desk = await openDesk({ profile, ...options });
      if (recording) recordCalls(desk, title, recording.calls);
      const local = (time) =>
        DateTime.fromMillis(typeof time === "string" ? ms(time) : time, { zone: desk.sim.profile.timeZone });
      await check({
        ...desk,
        desk,
        local,
        now: local(desk.clock.now()),
        group: (key) => desk.nameOf("sys_user_group", desk.marks.groups[key]),
      });
    });

  return { isLocked, say, scenario };
}
