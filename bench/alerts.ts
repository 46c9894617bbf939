// npm run bench:alerts -- [--alerts 1000] [--seed 1]
//
// A sender that repeats after a 5xx or no answer, as Alertmanager does, takes alerts through their lives on two replicas
// that share a Redis. A tenth of the writes lose their answer, and one replica is killed again and again in mid-write.
import { setTimeout as delay } from "node:timers/promises";
import { parseArgs } from "node:util";
import { createSimulator, listen } from "../src/simulator/index.ts";
import { Random } from "../src/simulator/random.ts";
import { delivered, postAlerts } from "../test/support/alerts.ts";
import { reaching } from "../test/support/program.ts";
import { startRedis } from "../test/support/redis.ts";
import { startReplica } from "../test/support/team.ts";

const { values } = parseArgs({
  options: { alerts: { type: "string", default: "1000" }, seed: { type: "string", default: "1" } },
});
const [count, dice] = [Number(values.alerts), new Random(Number(values.seed))];
const TOKEN = "the-long-token-of-monitoring";
const PER_DELIVERY = 25;
const WRITES_BETWEEN_KILLS = Math.ceil(count / 2.5);
const FAULTS = [
  { kind: "reset" },
  { kind: "reset", when: "after" },
  { kind: "status", status: 504, when: "after" },
  { kind: "late-commit", afterMs: 20_000, answer: 502 },
];

let skippedMs = 0;
const now = () => Date.now() + skippedMs;
const sim = createSimulator({ incidentCount: 0, now });
const tally = { alerts: count, deliveries: 0, repeats: 0, writes: 0, lostAnswers: 0, kills: 0 };
const listener = await listen({
  async fetch(url, init) {
    if (init.method === "GET") return sim.fetch(url, init);
    if (dice.chance(0.1)) {
      tally.lostAnswers++;
      sim.addFault({ ...dice.pick(FAULTS), match: ({ method }) => method !== "GET" });
    }
    if (++tally.writes % WRITES_BETWEEN_KILLS === 0) killSecond();
    return sim.fetch(url, init);
  },
});
const cleanUps = [() => listener.close()];
const t = { after: (step) => cleanUps.unshift(step) };
const settings = {
  ...reaching(sim, listener.url),
  HTTP_TOKENS: `monitoring:${TOKEN}`,
  STORE_URL: (await startRedis(t)).url,
  APPROVAL_KEY: "a key that both replicas have, of enough length",
  ALERTS: true,
  ALERT_STORM_LIMIT: 10 * count,
};
const replicas = [startReplica(t, settings), startReplica(t, settings)];

function killSecond() {
  replicas[1] = replicas[1].then(({ child }) => {
    child.kill("SIGKILL");
    tally.kills++;
    return startReplica(t, settings);
  });
}

/** Each delivery goes to both replicas at once, and is repeated at one of them until that answers 200. */
async function deliver(alerts) {
  let waiting = [];
  for (let at = 0; at < alerts.length; at += PER_DELIVERY)
    waiting.push(...[0, 1].map((replica) => ({ replica, alerts: alerts.slice(at, at + PER_DELIVERY) })));
  tally.deliveries += waiting.length;
  for (let round = 0; waiting.length > 0; round++) {
    if (round === 12) throw new Error(`Not stored after 12 tries: ${waiting[0].answer}`);
    const failed = [];
    const send = async (delivery) => {
      const response = await postAlerts(
        (await replicas[delivery.replica]).origin,
        TOKEN,
        delivery.alerts,
      ).catch(() => {});
      delivery.answer = await response?.text().catch(() => "");
      if (response?.status >= 400 && response.status < 500) throw new Error(delivery.answer);
      if (response?.status !== 200) failed.push(delivery);
    };
    for (let at = 0; at < waiting.length; at += 2) await Promise.all(waiting.slice(at, at + 2).map(send));
    tally.repeats += failed.length;
    waiting = failed;
    // The sender's pause passes on the instance's clock, once no request is on its way.
    await delay(200);
    skippedMs += failed.length > 0 ? 180_000 : 0;
  }
}

try {
  // How far each alert gets: it fires, it clears, it fires again, it clears again.
  const lives = Array.from({ length: count }, (_, index) => ({
    name: `Alert${index}`,
    stages: dice.pick([1, 1, 2, 2, 3, 4]),
  }));
  const began = now() - 600_000;
  const eventOf = ({ name }, stage) =>
    delivered(name, began + (stage >> 1) * 2000, stage % 2 ? began + stage * 1000 : undefined);
  for (const stage of [0, 1, 2, 3])
    await deliver(lives.filter(({ stages }) => stages > stage).map((life) => eventOf(life, stage)));
  // The first delivery of a fifth of them comes once more, long out of date.
  await deliver(lives.filter(() => dice.chance(0.2)).map((life) => eventOf(life, 0)));
  skippedMs += 600_000;

  const incidents = sim.rows("incident").filter((row) => row.correlation_id);
  const wrong = lives.filter(({ name, stages }) => {
    const states = incidents
      .filter((row) => row.correlation_id.startsWith(`${name} `))
      .map(({ state }) => state);
    return states.join() !== (stages % 2 ? "1" : "6");
  });
  const open = incidents.filter(({ state }) => state === "1").length;
  console.table({
    ...tally,
    incidents: incidents.length,
    open,
    resolved: incidents.length - open,
    wrong: wrong.length,
  });
  if (wrong.length > 0) console.log(wrong.slice(0, 10));
  process.exitCode = Number(wrong.length > 0);
} finally {
  await Promise.all(replicas);
  for (const step of cleanUps) await step();
}
