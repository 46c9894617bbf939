import { join } from "node:path";
import { build } from "esbuild";
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { DEFAULT_FIELDS } from "../src/features/incidents/list.ts";
import { tempFolder } from "../test/support/files.ts";
import { jobsOn } from "./jobs.ts";
import { median, PROGRAMS, startInstance, startSubject, timed } from "./subject.ts";

const STARTS = 61;
const CALLS = 1000;
const LATENCY_MS = 200;

const LIST = ["list_incidents", { query: "ORDERBYsys_id", fields: DEFAULT_FIELDS, limit: 20 }];

/** The mark is against the baseline as it is commonly shipped. The bundled one is shown beside it. */
function ratioRow(measure, samples, unit, mark) {
  const [product, baseline, bundled] = ["product", "baseline", "bundled"].map((name) =>
    median(samples[name]),
  );
  const shown = (figure) => `${figure.toFixed(1)} ${unit}`;
  const against = (other) => `${(product / other).toFixed(2)} of ${shown(other)}`;
  return {
    measure,
    figure: `${shown(product)}: ${against(baseline)}; bundled, ${against(bundled)}`,
    mark,
    met: product / baseline <= mark,
  };
}

async function bundledBaseline() {
  const outfile = join(tempFolder(), "baseline.mjs");
  await build({
    entryPoints: [PROGRAMS.baseline],
    outfile,
    bundle: true,
    minify: true,
    format: "esm",
    platform: "node",
  });
  return outfile;
}

export async function againstBaseline() {
  const instance = await startInstance();
  // As for a person who has used the server before.
  const settings = { ...instance.settings, STATE_DIR: tempFolder() };
  const programs = Object.entries({ ...PROGRAMS, bundled: await bundledBaseline() });
  const [first, memory, warm] = [1, 2, 3].map(() => ({ product: [], baseline: [], bundled: [] }));
  for (let round = -1; round < STARTS; round++) {
    for (const [name, program] of programs) {
      const subject = await startSubject(program, settings);
      const ms = subject.readyMs + (await timed(() => subject.ok(...LIST)));
      if (round >= 0) {
        first[name].push(ms);
        memory[name].push(subject.rssMb());
      }
      await subject.stop();
    }
  }
  const subjects = [];
  for (const [name, program] of programs) subjects.push([name, await startSubject(program, settings)]);
  for (let round = -CALLS; round < CALLS; round++) {
    for (const [name, subject] of subjects) {
      const ms = await timed(() => subject.ok(...LIST));
      if (round >= 0) warm[name].push(ms);
    }
  }
  await Promise.all([...subjects.map(([, { stop }]) => stop()), instance.close()]);
  return [
    ratioRow("Spawn to the first answer", first, "ms", 1),
    ratioRow("Memory then", memory, "MB", 1.1),
    ratioRow("A warm list of 20", warm, "ms", 1.25),
  ];
}

/** Counted from when requests reach the instance, so that our own time is not taken for a round trip. */
export async function roundTrips() {
  const { sim, settings, close } = await startInstance({ latencyMs: LATENCY_MS });
  let arrivals = [];
  sim.addFault({ kind: "reset", match: () => arrivals.push(performance.now()) < 0 });
  const tripsOf = async (subject, call) => {
    arrivals = [];
    await subject.ok(...call);
    let [trips, start] = [0, Number.NEGATIVE_INFINITY];
    for (const at of arrivals) if (at - start > LATENCY_MS * 0.9) [trips, start] = [trips + 1, at];
    return trips;
  };
  const basic = { ACCESS_TOKEN: "", USERNAME: sim.account.username, PASSWORD: sim.account.password };
  /** The first call of a process, and a warm one. */
  const tripsBy = async (signIn, call, firstRound) => {
    const subject = await startSubject(PROGRAMS.product, { ...settings, ...signIn, STATE_DIR: tempFolder() });
    const cold = await tripsOf(subject, call(firstRound));
    const warm = await tripsOf(subject, call(firstRound + 1));
    await subject.stop();
    return { warm, cold };
  };
  const rows = [];
  for (const [job, mark, , call] of jobsOn(sim)) {
    const [token, password] = [await tripsBy({}, call, 0), await tripsBy(basic, call, 3)];
    rows.push({
      measure: `Round trips: ${job}`,
      figure: `warm ${token.warm}; new process ${token.cold}, by Basic ${password.cold}`,
      mark: `warm ${mark}; new process ${mark + 1}`,
      met: token.warm <= mark && token.cold <= mark + 1 && password.cold <= mark + 1,
    });
  }
  await close();
  return rows;
}

export async function tokens() {
  const { sim, settings, close } = await startInstance();
  const [subject, baseline] = [
    await startSubject(PROGRAMS.product, settings),
    await startSubject(PROGRAMS.baseline, settings),
  ];
  const list = await subject.ok("list_incidents");
  const one = await subject.ok("get_incident", { identifier: sim.landmarks.catchUp });
  const routing = await subject.ok("suggest_routing", { identifier: sim.landmarks.outageChildren[1] });
  const plain = await baseline.ok(...LIST);
  await Promise.all([subject.stop(), baseline.stop(), close()]);
  const row = (measure, value, mark) => {
    const figure = countTokens(typeof value === "string" ? value : JSON.stringify(value));
    return { measure: `Tokens: ${measure}`, figure, mark, met: mark === "" || figure <= mark };
  };
  return [
    row(
      "the tool list",
      subject.tools.map(({ name, description, inputSchema }) => ({ name, description, inputSchema })),
      4800,
    ),
    row("20 incidents, text", list.content[0].text, 1300),
    row("20 incidents, structured", list.structuredContent, 3300),
    row("20 incidents from the baseline, as compact JSON", JSON.parse(plain.content[0].text), ""),
    row("one incident, text", one.content[0].text, 650),
    row("one incident, structured", one.structuredContent, 1600),
    row("routing, text", routing.content[0].text, 300),
    row("routing, structured", routing.structuredContent, 300),
  ];
}
