import { setTimeout as delay } from "node:timers/promises";
import { Random } from "../src/simulator/random.ts";
import { carrying, isRead, KILL_POINTS, openRig } from "./fault-rig.ts";
import { ARRANGED_KINDS, WRITE_KINDS } from "./fault-writes.ts";

const TIMEOUT_SECONDS = 0.5;
/** A write is unsettled after this many tries in a row that sent nothing, or this many in all. */
const MAX_IDLE_TRIES = 40;
const MAX_TRIES = 400;
const PAUSES_MS = [1000, 5000, 30_000, 70_000, 200_000];
const CHANCES = { race: 0.25, kill: 0.2, fault: 0.6, failedReadBack: 0.3, recurrence: 0.3, damage: 0.1 };
/** Past the time in which the same words count as a repeat. */
const LATER_MS = 200_000;

const beforeAndAfter = (fault) => [fault, { ...fault, when: "after" }];
const FAULTS = [
  ...beforeAndAfter({ kind: "reset" }),
  ...beforeAndAfter({ kind: "hang" }),
  ...beforeAndAfter({ kind: "status", status: 500 }),
  ...beforeAndAfter({ kind: "status", status: 504 }),
  { kind: "truncated-json", when: "after" },
  { kind: "late-commit", afterMs: 20_000, answer: "reset" },
  { kind: "late-commit", afterMs: 59_000, answer: 502 },
  { kind: "late-commit", afterMs: 45_000, answer: "hang" },
];

function arrange(sim) {
  const { catchUp, stale, unassigned } = sim.landmarks;
  const add = (parent) =>
    sim.insert("incident", {
      short_description: "Arranged",
      state: "2",
      parent_incident: parent?.sys_id ?? "",
    });
  const [parent, refused, edited] = [add(), add(), add()];
  const child = add(parent);
  for (const { sys_id } of [parent, child]) sim.update("incident", sys_id, { child_incidents: "1" });
  const all = [catchUp, stale, unassigned].map((id) => sim.row("incident", id));
  return { all, family: [parent, child, add(child)], refused, edited };
}

function planWrites(count, sim, dice, incidents) {
  return Array.from({ length: count }, (_, index) => {
    const [kind, { call, copies, canRace, canRecur, isEdited }] = dice.pick(
      Object.entries({ ...WRITE_KINDS, ...ARRANGED_KINDS }),
    );
    // The closing letter keeps one write's text from being part of another's.
    const text = `w${index}x`;
    const incident = dice.pick(incidents.all);
    const others = kind in WRITE_KINDS ? incidents.all : incidents;
    const write = {
      name: `${kind} ${text} (${incident.number})`,
      text,
      call: call(text, incident, others),
      copies: () => copies(sim, text, incident, others, write.wanted),
      wanted: 1,
      isRaced: canRace && dice.chance(CHANCES.race),
      willRecur: canRecur && dice.chance(CHANCES.recurrence),
      isEdited,
      tries: 0,
      lastSentAtTry: 0,
      history: [],
    };
    return write;
  });
}

/**
 * Refuses every write to one incident. As the PATCH to the first member of an edited batch arrives, a colleague rewrites
 * its last member; if the same try then sends that member, the edit is overwritten.
 */
function watch({ rig, incidents, tally, round }, { method, url, body }) {
  if (method !== "PATCH") return undefined;
  if (url.includes(incidents.refused.sys_id)) {
    tally.refusals++;
    return Response.json(
      {
        error: {
          message: "Operation Failed",
          detail: "ACL Exception Update Failed due to security constraints",
        },
      },
      { status: 403, headers: { date: new Date(rig.now()).toUTCString() } },
    );
  }
  const write = round.find(({ isEdited, text }) => isEdited && body.includes(text));
  if (url.includes(incidents.edited.sys_id)) {
    if (write && write.editedAtTry === write.tries) write.hasOverwritten = true;
  } else if (write && write.editedAtTry === undefined && url.includes(incidents.all[0].sys_id)) {
    rig.sim.update("incident", incidents.edited.sys_id, {
      description: `A colleague's, during ${write.text}`,
    });
    write.editedAtTry = write.tries;
    tally.edits++;
  }
  return undefined;
}

/** Whether the client is done. It gives up on a refusal, and after a conflict it names only that incident again. */
function isConfirmed(write, { results = [] }) {
  const failed = results.filter(({ error }) => error && !error.startsWith("forbidden"));
  if (failed.length > 0 && failed.every(({ error }) => error.startsWith("conflict")))
    write.call = [write.call[0], { ...write.call[1], identifiers: failed.map(({ number }) => number) }];
  return failed.length === 0;
}

/** Sets up a network fault for the write, should this try send it. */
function armFault({ rig, dice, tally }, write) {
  const fault = dice.chance(CHANCES.fault) ? dice.pick(FAULTS) : undefined;
  const failsReadBack = dice.chance(CHANCES.failedReadBack);
  rig.intercept(carrying(write.text), (deliver) => {
    write.history.push(`sent${fault ? ` into ${JSON.stringify(fault)}` : ""}`);
    write.lastSentAtTry = write.tries;
    if (fault) tally.faults++;
    // An instance that refuses a client's sys_id gets a second request, which may meet a fault too.
    else armFault({ rig, dice, tally }, write);
    if (failsReadBack) rig.sim.addFault({ kind: "status", status: 500, times: 3, match: isRead });
    return deliver(fault);
  });
}

/** Sets up a kill for the server, should this try send the write. Returns a wait for the kill to finish. */
function armKill({ rig, dice, tally }, write, server) {
  const [point, handle] = dice.pick(Object.entries(KILL_POINTS));
  let killing;
  const kill = (afterMs = 0) => {
    killing = (async () => {
      if (afterMs > 0) await delay(afterMs);
      await server.kill();
      write.lastSentAtTry = write.tries;
      tally.kills++;
      tally.killsByPoint[point] = (tally.killsByPoint[point] ?? 0) + 1;
      write.history.push(`killed ${point}`);
      // This may age the survivor's locks too. That is harmless: nobody else calls until the next round.
      rig.ageLocks();
    })();
    return afterMs > 0 ? undefined : killing;
  };
  rig.intercept(carrying(write.text), (deliver) => handle(deliver, { kill, rig, random: () => dice.next() }));
  return () => killing;
}

/**
 * One try of one or two writes, by both servers at once: a raced write goes to both, and otherwise each
 * gets its own. At most one server is killed; in a race that may be the sender or the one that waits.
 * Returns the writes that no call confirmed.
 */
async function playRound(run, writes, servers) {
  const { rig, dice, tally } = run;
  run.round = writes;
  // Skipped time passes only on the instance. A create can answer from the ledger alone, so a read first tells the time.
  if (writes.some(({ call }) => call[0] === "create_incident"))
    await Promise.all(servers.map((server) => server.tellTime()));
  const began = Date.now();
  const killFinished = dice.chance(CHANCES.kill) ? armKill(run, writes[0], servers[0]) : undefined;
  for (const write of writes.slice(killFinished ? 1 : 0)) armFault(run, write);
  const calls = writes[0].isRaced ? [writes[0], writes[0]] : writes;
  if (writes[0].isRaced && writes[0].tries === 0) tally.races++;
  const confirmed = new Set();
  await Promise.all(
    calls.map(async (write, place) => {
      const { isError, text, data } = await servers[place].call(...write.call);
      write.history.push(isError ? text.slice(0, 160) : data._replayed ? "replayed" : "succeeded");
      if (isError || !isConfirmed(write, data)) return;
      confirmed.add(write);
      if (write.copies() < write.wanted) write.isFalseSuccess = true;
    }),
  );
  await killFinished?.();
  const pause = dice.pick(PAUSES_MS);
  await rig.skip(pause);
  // No ledger can tell a second write of the same words from the first once its entry is lost, or if the process died
  // between answering and noting that it had. So the run does not combine those.
  if (servers.some(({ wasKilled }) => wasKilled)) for (const write of confirmed) write.willRecur = false;
  if (confirmed.size < writes.length && !run.recurring.size && dice.chance(CHANCES.damage))
    tally.damaged += rig.damageLedger();
  for (const write of writes) {
    write.tries++;
    write.history.push(`${pause / 1000} s pass`);
  }
  for (const write of confirmed) {
    run.recurring.delete(write);
    if (!write.willRecur) continue;
    await rig.answersNoted(began);
    await rig.skip(LATER_MS);
    Object.assign(write, { wanted: 2, willRecur: false, isRaced: false, lastSentAtTry: write.tries });
    write.history.push("asked for anew");
    run.recurring.add(write);
    confirmed.delete(write);
    tally.recurrences++;
  }
  return writes.filter((write) => !confirmed.has(write));
}

/**
 * Writes through two processes of the built program, under network faults and kills, by a client that
 * repeats each call until it succeeds. The simulator's rows are the judge, and `report` gets the history
 * of each write that went wrong. The seed fixes the writes; timing also decides which faults they meet.
 */
export async function faultRun({ writes: count, seed, clientSysId, program, report = console.error }) {
  const rig = await openRig({
    seed,
    clientSysId,
    program,
    timeoutSeconds: TIMEOUT_SECONDS,
    watch: (request) => watch(run, request),
  });
  const dice = new Random(seed);
  const tally = {
    writes: count,
    faults: 0,
    kills: 0,
    races: 0,
    repeats: 0,
    refusals: 0,
    edits: 0,
    recurrences: 0,
    damaged: 0,
    killsByPoint: {},
  };
  const verdict = { unsettled: 0, falseSuccesses: 0, duplicates: 0, losses: 0, overwrittenEdits: 0 };
  const run = { rig, dice, tally, incidents: arrange(rig.sim), round: [], recurring: new Set() };
  const writes = planWrites(count, rig.sim, dice, run.incidents);
  try {
    let servers = await Promise.all([rig.start(), rig.start()]);
    const waiting = [...writes];
    while (waiting.length > 0) {
      const takesTwo = waiting.slice(0, 2).every(({ isRaced }) => !isRaced);
      if (dice.chance(0.5)) servers.reverse();
      const failed = await playRound(run, waiting.splice(0, takesTwo ? 2 : 1), servers);
      tally.repeats += failed.length;
      for (const write of failed)
        write.isUnsettled = write.tries === MAX_TRIES || write.tries - write.lastSentAtTry === MAX_IDLE_TRIES;
      waiting.unshift(...failed.filter(({ isUnsettled }) => !isUnsettled).reverse());
      servers = await Promise.all(servers.map((server) => (server.wasKilled ? rig.start() : server)));
    }
    await rig.skip(600_000);
  } finally {
    await rig.close();
  }

  for (const { name, copies, wanted, isUnsettled, isFalseSuccess, hasOverwritten, history } of writes) {
    const stored = copies();
    if (isUnsettled) verdict.unsettled++;
    if (isFalseSuccess) verdict.falseSuccesses++;
    if (hasOverwritten) verdict.overwrittenEdits++;
    if (stored < wanted && !isUnsettled) verdict.losses++;
    verdict.duplicates += Math.max(0, stored - wanted);
    if (stored !== wanted || hasOverwritten || isUnsettled || isFalseSuccess)
      report([`Seed ${seed}: ${name} is stored ${stored} times, for ${wanted}.`, ...history].join("\n  "));
  }
  return { ...tally, ...verdict };
}
