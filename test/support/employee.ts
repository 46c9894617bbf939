import { createSimulator } from "../../src/simulator/index.ts";
import { openDesk, testClock } from "./desk.ts";

export const ACCOUNTS = { "no role": [], admin: ["admin"] };

/** A desk in requester mode, for a new employee with one open ticket that has a comment and a work note. */
export async function openAsEmployee({
  profile,
  roles = [],
  behaviours,
  settings,
  byProducer,
  ...more
} = {}) {
  const clock = testClock();
  const sim = createSimulator({ profile, behaviours, incidentCount: 0, now: clock.now });
  const account = sim.addAccount({ userName: "erin.lake", name: "Erin Lake", roles });
  const say = (english, portuguese) => (profile === "custom-pt-br" ? portuguese : english);
  const ticket = sim.insert("incident", {
    short_description: say("VPN drops every hour", "VPN cai toda hora"),
    caller_id: account.sysId,
    assignment_group: sim.landmarks.groups.network,
    assigned_to: sim.landmarks.users.colleague,
    state: "3",
    hold_reason: "1",
  });
  sim.addJournal(ticket.sys_id, { field: "comments", text: say("Please send the log", "Envie o log") });
  sim.addJournal(ticket.sys_id, { field: "work_notes", text: "Probably her router" });
  clock.advance(60_000);
  const desk = await openDesk({
    sim,
    clock,
    account,
    settings: {
      MODE: "requester",
      REPORT_PRODUCER: byProducer ? sim.landmarks.reportProducer : "",
      ...settings,
    },
    ...more,
  });
  return {
    ...desk,
    account,
    say,
    ticket,
    identifier: ticket.number,
    reports: () => sim.rows("incident").filter((row) => row.sys_created_by === account.username),
    copiesOf: (words, { sys_id } = ticket) =>
      sim.journal(sys_id).filter(({ field, text }) => field === "comments" && text === words).length,
    resolveAsDesk: () =>
      sim.update("incident", ticket.sys_id, {
        state: "6",
        close_code: sim.profile.closeCodes[0].value,
        close_notes: "Reset the profile",
      }),
  };
}
