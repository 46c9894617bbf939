import { createSimulator, listen } from "../src/simulator/index.ts";
import { openDesk, testClock } from "../test/support/desk.ts";

const TIMEOUT_SECONDS = 0.4;
const PATIENCE = 40;

const both = (fault) => [fault, { ...fault, when: "after" }];
const FAULTS = [
  ...both({ kind: "reset" }),
  ...both({ kind: "hang" }),
  ...both({ kind: "status", status: 500 }),
  ...both({ kind: "status", status: 504 }),
  { kind: "truncated-json", when: "after" },
  { kind: "late-commit", afterMs: 20_000, answer: "reset" },
  { kind: "late-commit", afterMs: 59_000, answer: 502 },
  { kind: "late-commit", afterMs: 45_000, answer: "hang" },
];

function seededRandom(seed) {
  let state = seed;
  return () => {
    state = (Math.imul(state, 1_664_525) + 1_013_904_223) >>> 0;
    return state / 2 ** 32;
  };
}

/** Creates and notes through a real socket with faults, by a client that repeats each call until it succeeds. */
export async function faultRun({ writes, seed, clientSysId = "honoured" }) {
  const random = seededRandom(seed);
  const pick = (items) => items[Math.floor(random() * items.length)];
  const clock = testClock();
  const sim = createSimulator({ seed, now: clock.now, behaviours: { clientSysId } });
  const server = await listen(sim);
  const desk = await openDesk({
    sim,
    clock,
    network: true,
    settings: { INSTANCE_URL: server.url, TIMEOUT: TIMEOUT_SECONDS },
  });
  const targets = [desk.marks.catchUp, desk.marks.stale, desk.marks.unassigned].map(desk.number);
  const journals = () =>
    [desk.marks.catchUp, desk.marks.stale, desk.marks.unassigned].flatMap((id) =>
      sim.journal(id).map(({ text }) => text),
    );
  const copies = (text) =>
    [...sim.rows("incident").map((row) => row.short_description), ...journals()].filter(
      (held) => held === text,
    ).length;
  const tally = { writes, faults: 0, repeats: 0, unsettled: 0, falseSuccesses: 0, duplicates: 0, losses: 0 };
  const texts = Array.from({ length: writes }, (_, index) => `Write ${index} of run ${seed}`);

  for (const text of texts) {
    const identifier = pick(targets);
    const [tool, given] = pick([
      ["create_incident", { short_description: text }],
      ["create_incident", { short_description: text, idempotency_key: text }],
      ["add_incident_comment", { identifier, text, field: pick(["comments", "work_notes"]) }],
      ["update_incident", { identifier, fields: { work_notes: text, correlation_id: text } }],
    ]);
    let tries = 0;
    for (; tries < PATIENCE; tries++) {
      sim.clearFaults();
      const sent = { hasLeft: false };
      const isStruck = random() < 0.6;
      const strike = ({ method }) => {
        if (method === "GET") return false;
        sent.hasLeft = true;
        tally.faults++;
        return true;
      };
      if (isStruck) sim.addFault({ ...pick(FAULTS), match: strike });
      // Now and then the read-back fails as well.
      if (random() < 0.3) sim.addFault({ kind: "status", status: 500, times: 3, match: () => sent.hasLeft });
      const { isError } = await desk.call(tool, given);
      if (!isError && copies(text) === 0) tally.falseSuccesses++;
      clock.advance(pick([1000, 5000, 30_000, 70_000, 200_000]));
      if (!isError) break;
      tally.repeats++;
    }
    if (tries === PATIENCE) tally.unsettled++;
  }

  clock.advance(600_000);
  for (const count of texts.map(copies)) {
    if (count === 0) tally.losses++;
    else tally.duplicates += count - 1;
  }
  await server.close();
  return tally;
}
