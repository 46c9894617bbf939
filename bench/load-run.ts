import { setTimeout as delay } from "node:timers/promises";
import { freePort } from "../test/support/company.ts";
import { connectAs, startCompany, startNginx, startReplica } from "../test/support/team.ts";

const PATIENCE = 60;
const percentile = (sorted, share) => Math.round(sorted[Math.floor(sorted.length * share)]);

/** People with different rights work through nginx while one of three replicas is stopped and another killed. */
export async function loadRun(t, { people: headCount, rounds, latencyMs, pauseMs }) {
  const port = await freePort();
  const origin = `http://127.0.0.1:${port}`;
  const { sim, mint, settings } = await startCompany(t, origin, { latencyMs });
  const replicas = await Promise.all(
    [1, 2, 3].map(() => startReplica(t, { ...settings, MAX_REQUESTS_PER_MINUTE: 6000 })),
  );
  await startNginx(
    t,
    port,
    replicas.map((replica) => replica.port),
  );
  const groups = Object.values(sim.landmarks.groups);
  const people = [];
  for (let index = 0; index < headCount; index++) {
    const [userName, group] = [`person${index}`, groups[index % groups.length]];
    const { sysId } = sim.addAccount({ userName, readableGroups: [group] });
    const ticket = sim.insert("incident", {
      short_description: `Ticket of ${userName}`,
      assignment_group: group,
      assigned_to: sysId,
    });
    people.push({
      userName,
      group,
      ticket,
      ...(await connectAs(t, `${origin}/mcp`, await mint(userName), {
        era: index % 2 ? "legacy" : "modern",
      })),
    });
  }

  const tally = { calls: 0, repeats: 0, unsettled: 0, wrongPerson: 0, duplicates: 0, losses: 0 };
  const latencies = [];
  const memoryMb = [];
  const total = headCount * rounds * 5;
  const survivor = async () => (await fetch(`${replicas[2].origin}/metrics`)).text();
  const events = new Map([
    [Math.floor(total / 3), () => replicas[0].child.kill("SIGTERM")],
    [Math.floor(total / 2), () => replicas[1].child.kill("SIGKILL")],
  ]);
  for (const share of [0.6, 0.7, 0.8, 0.9, 1]) {
    events.set(Math.floor(total * share), async () =>
      memoryMb.push(Math.round(/^process_resident_memory_bytes (\d+)/m.exec(await survivor())[1] / 2 ** 20)),
    );
  }

  async function settle(person, tool, given) {
    await delay(pauseMs * Math.random() * 2);
    for (let tries = 0; tries < PATIENCE; tries++) {
      const started = performance.now();
      const result = await person.call(tool, given, { timeout: 15_000 }).catch(() => undefined);
      if (result && (!result.isError || result.text.startsWith("not_found"))) {
        latencies.push(performance.now() - started);
        await events.get(++tally.calls)?.();
        return result;
      }
      tally.repeats++;
      await delay(500);
    }
    tally.unsettled++;
    return { text: "" };
  }

  async function work(person, index) {
    const { userName, group, ticket } = person;
    const neighbour = people[(index + 1) % headCount];
    for (let round = 0; round < rounds; round++) {
      const text = `${userName} round ${round}`;
      const mine = await settle(person, "list_incidents", { assigned_to: "me" });
      const own = await settle(person, "get_incident", { identifier: ticket.number });
      const other = await settle(person, "get_incident", { identifier: neighbour.ticket.number });
      const made = await settle(person, "create_incident", {
        short_description: text,
        fields: { assignment_group: group },
        idempotency_key: `round ${round}`,
      });
      const noted = await settle(person, "add_incident_comment", {
        identifier: ticket.number,
        field: "work_notes",
        text,
      });
      const isRight = [
        mine.text.includes(`(${userName})`) &&
          mine.data.records.map(({ number }) => number).join() === ticket.number,
        own.data?.number === ticket.number,
        other.text.startsWith("not_found") === (neighbour.group !== group),
        made.data?.sys_created_by === userName && made.data.short_description === text,
        noted.data?.sys_updated_by === userName,
      ];
      tally.wrongPerson += isRight.filter((holds) => !holds).length;
    }
  }

  const started = performance.now();
  await Promise.all(people.map(work));
  const seconds = (performance.now() - started) / 1000;
  const count = (texts) =>
    texts.reduce((counts, text) => counts.set(text, (counts.get(text) ?? 0) + 1), new Map());
  const stored = [
    count(sim.rows("incident").map((row) => row.short_description)),
    count(people.flatMap(({ ticket }) => sim.journal(ticket.sys_id).map(({ text }) => text))),
  ];
  for (const { userName } of people) {
    for (let round = 0; round < rounds; round++) {
      for (const copies of stored.map((counts) => counts.get(`${userName} round ${round}`) ?? 0)) {
        if (copies === 0) tally.losses++;
        else tally.duplicates += copies - 1;
      }
    }
  }
  latencies.sort((a, b) => a - b);
  const latency = {
    p50: percentile(latencies, 0.5),
    p95: percentile(latencies, 0.95),
    p99: percentile(latencies, 0.99),
  };
  return {
    ...tally,
    stoppedExitCode: (await replicas[0].ended).code,
    callsPerSecond: Math.round(tally.calls / seconds),
    latencyMs: latency,
    survivorMemoryMb: memoryMb,
  };
}
