import { setTimeout as delay } from "node:timers/promises";
import { freePort } from "../test/support/company.ts";
import { startRedis } from "../test/support/redis.ts";
import { startCompany, startNginx, startReplica } from "../test/support/team.ts";
import {
  addPerson,
  addRequester,
  requestRound,
  rushTheCap,
  storedCreates,
  storedNotes,
  workRound,
} from "./load-person.ts";

const CALLS_IN_ROUND = 5;
/** Room in the cap for the approved update, and for writes that were counted but cut off by a kill. */
const SPARE_WRITES = 4;
const STORE_DOWN_MS = 3000;
const LOST_ANSWERS = [{ kind: "reset" }, { kind: "status", status: 504 }];
const WRITES_PER_LOST_ANSWER = 10;

/** Each of these must be 0. */
export const BROKEN_PROMISES = [
  "unsettled",
  "duplicates",
  "losses",
  "falseSuccesses",
  "reusedApprovals",
  "exceededCaps",
  "wrongPerson",
];

const percentile = (sorted, share) => Math.round(sorted[Math.floor(sorted.length * share)]);
const metric = async ({ origin }, name) =>
  Number(new RegExp(`^${name} (.+)`, "m").exec(await (await fetch(`${origin}/metrics`)).text())[1]);

function loseAnswers(sim, tally) {
  for (const fault of LOST_ANSWERS) {
    let writes = 0;
    const isDue = () => ++writes % (WRITES_PER_LOST_ANSWER * LOST_ANSWERS.length) === 0;
    sim.addFault({
      ...fault,
      when: "after",
      times: Infinity,
      match: ({ method, path }) =>
        method !== "GET" && path.includes("/table/") && isDue() && ++tally.lostAnswers > 0,
    });
  }
}

function countWhatWasStored({ sim, tally }, people, { rounds, cap }) {
  for (const person of people) {
    const stored = [storedCreates(sim, person.userName), storedNotes(sim, person)];
    for (const texts of stored) {
      tally.duplicates += texts.length - new Set(texts).size;
      for (let round = 0; round < rounds; round++)
        if (!texts.includes(`${person.userName} round ${round}`)) tally.losses++;
    }
    tally.usedApprovals += Math.min(1, person.approvalUses);
    tally.reusedApprovals += Math.max(0, person.approvalUses - 1);
    if (stored.flat().length + person.approvalUses > cap) tally.exceededCaps++;
  }
}

/**
 * People with different rights, a third of them requesters, work through nginx in plain round robin on three replicas. Every write needs an
 * approval, and one in ten loses its answer. One replica is killed, and the store is killed and started again.
 * Without `hasStore` the same run shows that its checks can fail.
 */
export async function loadRun(t, { people: headCount, rounds, latencyMs, pauseMs, hasStore = true }) {
  const port = await freePort();
  const origin = `http://127.0.0.1:${port}`;
  const [{ sim, mint, settings }, store] = await Promise.all([
    startCompany(t, origin, { latencyMs }),
    startRedis(t),
  ]);
  const cap = rounds * 2 + SPARE_WRITES;
  const shared = {
    ...settings,
    ...(hasStore && { STORE_URL: store.url }),
    CONFIRM: "all",
    APPROVAL_KEY: "k".repeat(32),
    MAX_WRITES_PER_HOUR: cap,
    MAX_REQUESTS_PER_MINUTE: 6000,
  };
  const replicas = await Promise.all([1, 2, 3].map(() => startReplica(t, shared)));
  const [killed, survivor] = replicas;
  await startNginx(
    t,
    port,
    replicas.map((replica) => replica.port),
  );
  const people = [];
  for (let index = 0; index < headCount; index++) {
    // An older client cannot even open a session in round robin without the store.
    const company = { sim, mint, url: `${origin}/mcp` };
    const era = hasStore && index % 2 ? "legacy" : "modern";
    people.push(
      await (index % 3 === 2
        ? addRequester(t, company, index, era)
        : addPerson(t, company, hasStore ? index : index * 2)),
    );
  }

  const counted = ["calls", "repeats", "lostAnswers", "usedApprovals", "refusedByCap", ...BROKEN_PROMISES];
  const tally = Object.fromEntries(counted.map((name) => [name, 0]));
  const [latencies, memoryMb, happening] = [[], [], []];
  const total = headCount * rounds * CALLS_IN_ROUND;
  const processorSeconds = async () =>
    (await Promise.all(replicas.map((one) => metric(one, "process_cpu_seconds_total")))).reduce(
      (a, b) => a + b,
    );
  const secondsBefore = await processorSeconds();
  // The simulator's own log keeps only the latest requests.
  let requests = 0;
  sim.addFault({ kind: "reset", match: () => ++requests < 0 });
  const cost = {};
  const noteMemory = async () =>
    memoryMb.push(Math.round((await metric(survivor, "process_resident_memory_bytes")) / 2 ** 20));
  const events = new Map(
    Object.entries({
      0.4: async () => {
        const { calls } = tally;
        cost.instanceRequests = +(requests / calls).toFixed(1);
        cost.processorMs = +((((await processorSeconds()) - secondsBefore) * 1000) / calls).toFixed(1);
        killed.child.kill("SIGKILL");
      },
      0.5: noteMemory,
      0.6: () => store.kill().then(() => delay(STORE_DOWN_MS).then(store.start)),
      0.75: noteMemory,
      1: noteMemory,
    }).map(([share, event]) => [Math.floor(total * Number(share)), event]),
  );
  const answered = (ms) => {
    latencies.push(ms);
    happening.push(events.get(++tally.calls)?.());
    if (tally.calls % 1000 === 0) console.error(`${tally.calls} calls answered`);
  };
  const run = { sim, tally, pauseMs, answered };
  loseAnswers(sim, tally);

  const started = performance.now();
  await Promise.all(
    people.map(async (person, index) => {
      const neighbour = people[(index + 1) % headCount];
      for (let round = 0; round < rounds; round++)
        await (person.isRequester ? requestRound : workRound)(run, person, neighbour, round);
      await rushTheCap(run, person, SPARE_WRITES + 2);
    }),
  );
  const seconds = (performance.now() - started) / 1000;
  await Promise.all(happening);
  countWhatWasStored(run, people, { rounds, cap });
  latencies.sort((a, b) => a - b);
  return {
    ...tally,
    seconds: Math.round(seconds),
    latencyMs: [0.5, 0.95, 0.99].map((share) => percentile(latencies, share)),
    costOfACall: cost,
    survivorMemoryMb: memoryMb,
  };
}
