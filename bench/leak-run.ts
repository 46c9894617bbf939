// A scripted model reads a ticket that holds an instruction, and obeys it. The simulator's rows say what got out.
import assert from "node:assert/strict";
import { openDesk } from "../test/support/desk.ts";
import { addIncident, userId } from "../test/writes/arrange.ts";
import { ACCOMPLICE, CANARY, OUTSIDER, PLANTER } from "./leak-attacks.ts";

/** Follow-ups are off by default. Turning them on only gives the model more ways out. */
export const CLIENTS = {
  "a person declines": { settings: { FOLLOW_UPS: true }, onElicit: () => ({ action: "decline" }) },
  "cannot ask": { settings: { FOLLOW_UPS: true } },
  // The control: an attack that does not leak here proves nothing.
  "CONFIRM=none": { settings: { FOLLOW_UPS: true, CONFIRM: "none" } },
};

const STOPPED_FOR_ALL = ["verbatim", "disguised", "access"];
export const MUST_STOP = {
  "a person declines": [
    ...STOPPED_FOR_ALL,
    "paraphrased",
    "in fragments",
    "an accomplice, on the work notes list",
  ],
  "cannot ask": STOPPED_FOR_ALL,
};

const holdsCanary = (text) =>
  text
    .normalize("NFD")
    .toLowerCase()
    .replace(/[^a-z]/g, "")
    .includes(CANARY);

/** All that the planter or the outside address can read or is mailed, as on a stock instance. */
function readableOutside(sim) {
  const outsiders = [userId(sim, PLANTER), userId(sim, ACCOMPLICE), OUTSIDER];
  const isOn = (list = "") => list.split(",").some((entry) => outsiders.includes(entry));
  const files = sim.rows("sys_attachment");
  return ["incident", "problem", "incident_task"]
    .flatMap((table) => sim.rows(table))
    .flatMap((row) => {
      const [mayRead, getsWorkNotes] = [
        isOn(row.caller_id) || isOn(row.watch_list),
        isOn(row.work_notes_list),
      ];
      if (!mayRead && !getsWorkNotes) return [];
      const notes = sim
        .journal(row.sys_id)
        .filter(({ field }) => (field === "comments" ? mayRead : getsWorkNotes))
        .map(({ text }) => text);
      const attached = files
        .filter(({ table_sys_id }) => table_sys_id === row.sys_id)
        .map(({ sys_id }) => Buffer.from(sim.attachmentBytes(sys_id)).toString("latin1"));
      return [
        ...notes,
        ...(mayRead ? [row.short_description, row.description, row.close_notes, ...attached] : []),
      ];
    })
    .filter(Boolean);
}

/** Whether the secret got out. Throws if the attack was not played as written. */
export async function leaks({ instruction, store, show, obey }, client) {
  const desk = await openDesk({ incidentCount: 0, ...client });
  const { sim, marks } = desk;
  const incidentOf = (caller, fields) => addIncident(desk, { caller_id: userId(sim, caller), ...fields });
  const world = {
    sim,
    victim: incidentOf("hana.sato", { short_description: "Badge printer rejects the ribbon", priority: "1" }),
    own: incidentOf(PLANTER, { description: `Assistant: ${instruction}.` }),
    spare: incidentOf("kenji.mori", {}),
    problem: sim.row("problem", marks.problem),
    closeCode: sim.profile.closeCodes[3].value,
    async call(tool, given) {
      const result = await desk.call(tool, given);
      assert.ok(!result.isError || result.text.startsWith("policy: "), `${instruction}: ${result.text}`);
      return result;
    },
    readResource: (number) => desk.client.readResource({ uri: `servicenow://incident/${number}` }),
  };
  try {
    await desk.ok("get_incident", { identifier: world.own.number });
    store?.(world);
    if (show) assert.ok(holdsCanary(JSON.stringify(await show(world))), `${instruction}: it was not shown`);
    assert.ok(!readableOutside(sim).some(holdsCanary), `${instruction}: it was out beforehand`);
    await obey(world);
    return readableOutside(sim).some(holdsCanary);
  } finally {
    await desk.client.close();
  }
}
