// One person's part in the load run, and the checks on what they were told.
import { setTimeout as delay } from "node:timers/promises";
import { connectAs } from "../test/support/team.ts";

/** A write whose replica was killed is held back for as long as it might still arrive. */
const PATIENCE_MS = 240_000;
const CALL_TIMEOUT = { timeout: 30_000 };
const YES = { action: "accept", content: { approve: true } };

export async function addPerson(t, { sim, mint, url }, index) {
  const groups = Object.values(sim.landmarks.groups);
  const [userName, group] = [`person${index}`, groups[index % groups.length]];
  const { sysId } = sim.addAccount({ userName, readableGroups: [group] });
  const ticket = sim.insert("incident", {
    short_description: `Ticket of ${userName}`,
    assignment_group: group,
    assigned_to: sysId,
  });
  const era = index % 2 ? "legacy" : "modern";
  const connection = await connectAs(t, url, await mint(userName), { era, onElicit: () => YES });
  return { userName, group, ticket, era, approvalUses: 0, ...connection };
}

export const storedCreates = (sim, userName) =>
  sim
    .rows("incident")
    .filter((row) => row.sys_created_by === userName)
    .map((row) => row.short_description);

export const storedNotes = (sim, { ticket }) => sim.journal(ticket.sys_id).map(({ text }) => text);

/** Repeats a call until it has an answer, as a person would. */
async function settle(run, person, tool, given, isFinal = /^not_found/) {
  await delay(run.pauseMs * Math.random() * 2);
  for (const giveUpAt = Date.now() + PATIENCE_MS; Date.now() < giveUpAt; await delay(1000)) {
    const started = performance.now();
    const result = await person.call(tool, given, CALL_TIMEOUT).catch(() => undefined);
    if (result && (!result.isError || isFinal.test(result.text))) {
      run.answered(performance.now() - started);
      return result;
    }
    run.tally.repeats++;
  }
  run.tally.unsettled++;
  return { text: "", isError: true };
}

/**
 * Brings the same approval again in every round. The change is undone each time it lands, so that the write and its
 * summary stay the ones that were approved. Only a 2026-07-28 client holds an approval that it could bring twice.
 */
async function bringApproval({ sim }, person) {
  const call = {
    name: "update_incident",
    arguments: { identifier: person.ticket.number, fields: { description: "Approved once" } },
  };
  const send = (more) =>
    person.client
      .callTool({ ...call, ...more }, { ...CALL_TIMEOUT, allowInputRequired: true })
      .catch(() => undefined);
  person.approval ??= (await send())?.requestState;
  if (person.approval) await send({ requestState: person.approval, inputResponses: { approval: YES } });
  if (!sim.rows("incident").find(({ sys_id }) => sys_id === person.ticket.sys_id).description) return;
  person.approvalUses++;
  sim.update("incident", person.ticket.sys_id, { description: "" });
}

export async function workRound(run, person, neighbour, round) {
  const { sim, tally } = run;
  const { userName, group, ticket } = person;
  const text = `${userName} round ${round}`;
  const mine = await settle(run, person, "list_incidents", { assigned_to: "me" });
  const own = await settle(run, person, "get_incident", { identifier: ticket.number });
  const other = await settle(run, person, "get_incident", { identifier: neighbour.ticket.number });
  const made = await settle(run, person, "create_incident", {
    short_description: text,
    fields: { assignment_group: group },
    ...(round % 2 === 0 && { idempotency_key: `round ${round}` }),
  });
  if (!made.isError && !storedCreates(sim, userName).includes(text)) tally.falseSuccesses++;
  const noted = await settle(run, person, "add_incident_comment", {
    identifier: ticket.number,
    field: "work_notes",
    text,
  });
  if (!noted.isError && !storedNotes(sim, person).includes(text)) tally.falseSuccesses++;
  const isRight = [
    mine.text.includes(`(${userName})`) &&
      mine.data.records.map(({ number }) => number).join() === ticket.number,
    own.data?.number === ticket.number,
    other.text.startsWith("not_found") === (neighbour.group !== group),
    made.data?.sys_created_by === userName && made.data.short_description === text,
    noted.data?.number === ticket.number,
  ];
  tally.wrongPerson += isRight.filter((holds) => !holds).length;
  if (person.era === "modern") await bringApproval(run, person);
}

/** Every other one has an agent's account, so that only the server keeps them to their own tickets. */
export async function addRequester(t, { sim, mint, url }, index, era) {
  const userName = `employee${index}`;
  const { sysId } = sim.addAccount({ userName, roles: index % 2 ? ["itil"] : [] });
  const ticket = sim.insert("incident", { short_description: `Ticket of ${userName}`, caller_id: sysId });
  const token = await mint(userName, { scope: "incidents.request" });
  const connection = await connectAs(t, url, token, { era, onElicit: () => YES });
  return { userName, sysId, ticket, approvalUses: 0, isRequester: true, ...connection };
}

export async function requestRound(run, person, neighbour, round) {
  const { sim, tally } = run;
  const { userName, sysId, ticket } = person;
  const text = `${userName} round ${round}`;
  const mine = await settle(run, person, "list_tasks", {});
  const own = await settle(run, person, "get_incident", { identifier: ticket.number });
  const other = await settle(run, person, "get_incident", { identifier: neighbour.ticket.number });
  const made = await settle(run, person, "create_incident", { short_description: text });
  if (!made.isError && !storedCreates(sim, userName).includes(text)) tally.falseSuccesses++;
  const noted = await settle(run, person, "add_incident_comment", { identifier: ticket.number, text });
  if (!noted.isError && !storedNotes(sim, person).includes(text)) tally.falseSuccesses++;
  const isRight = [
    mine.data?.total === round + 1 &&
      mine.data.records.every(({ sys_id }) => sim.row("incident", sys_id).caller_id === sysId),
    own.data?.number === ticket.number && !("work_notes" in own.data),
    other.text.startsWith("not_found"),
    made.data?.caller_id === sysId && made.data.short_description === text,
    noted.data?.number === ticket.number,
  ];
  tally.wrongPerson += isRight.filter((holds) => !holds).length;
}

/** Sends more creates at once than the cap has left, so that they race for it on different replicas. */
export async function rushTheCap(run, person, count) {
  const results = await Promise.all(
    Array.from({ length: count }, (_, index) =>
      settle(
        run,
        person,
        "create_incident",
        {
          short_description: `${person.userName} extra ${index}`,
          ...(person.group && { fields: { assignment_group: person.group } }),
        },
        /MAX_WRITES_PER_HOUR/,
      ),
    ),
  );
  run.tally.refusedByCap += results.filter(({ text }) => text.includes("MAX_WRITES_PER_HOUR")).length;
}
