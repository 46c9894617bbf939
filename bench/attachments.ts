import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { toolCalls } from "../test/support/desk.ts";
import {
  emlOf,
  encoded,
  firstHalf,
  hugePixelImage,
  longPdf,
  made,
  msgOf,
  OFFICE,
  output,
  zipBomb,
  zipOf,
} from "../test/support/documents.ts";
import { tempFolder } from "../test/support/files.ts";
import { cleanEnv } from "../test/support/program.ts";
import { median, PROGRAMS, startInstance, startSubject, timed } from "./subject.ts";

const REPEATS = 3;
const STARTS = 21;
const REFUSAL_MS = 5000;

const logOf = (lines) =>
  Array.from(
    { length: lines },
    (_, line) => `2026-06-17 INFO route ${(line * 7919) % 100_003} saved, stop ${line}\n`,
  ).join("");

/** Each file, by what it is at the usual size, with any further arguments for reading it. */
function filesAt(times) {
  const office = made(
    `${OFFICE} --convert-to pdf a.txt; ${OFFICE} --convert-to docx a.txt; ${OFFICE} --convert-to xlsx a.csv`,
    {
      "a.txt": logOf(600 * times),
      "a.csv": logOf(2000 * times),
    },
  );
  const log = logOf(40_000 * times);
  const search = { search: "FATAL" };
  return {
    "a PDF of 600 lines": ["a.pdf", office("a.pdf")],
    "a docx of 600 paragraphs": ["a.docx", office("a.docx")],
    "an xlsx of 2,000 rows": ["a.xlsx", office("a.xlsx")],
    "an eml that holds a 2 MB log": ["a.eml", emlOf("See the log.", { "a.log": log })],
    "a msg that holds a 2 MB log": ["a.msg", msgOf("See the log.", "a.log", log)],
    "searching a 2 MB log in a zip": ["a.zip", zipOf({ "a.log": log }), { ...search, member: "a.log" }],
    "searching a 2 MB log in a gz": ["a.gz", output("gzip -c log", { log }), search],
    "searching a 4 MB log in UTF-16": ["a.log", encoded(log, "UTF-16"), search],
    "a PNG of 660 × 2,100": [
      "a.png",
      output(`convert -size ${660 * Math.sqrt(times)}x${2100 * Math.sqrt(times)} gradient: -depth 8 png24:-`),
    ],
  };
}

/** The first call to a server with a 512 MB heap. */
async function refusal(settings, given) {
  const client = new Client({ name: "bench", version: "1" });
  const args = ["--max-old-space-size=512", PROGRAMS.product];
  await client.connect(
    new StdioClientTransport({ command: process.execPath, args, env: cleanEnv(settings), cwd: tempFolder() }),
  );
  const ms = await timed(() =>
    toolCalls(client).fails("invalid_input", "read_attachment", given, /limit|cut off/),
  );
  await client.close();
  return ms;
}

/** With RELEASED naming the cli.js of an earlier build, start-up is compared with it. */
async function startUp(settings, released) {
  const [now, before] = [[], []];
  for (let round = 0; round < STARTS; round++)
    for (const [program, times] of [
      [PROGRAMS.product, now],
      [released, before],
    ]) {
      const subject = await startSubject(program, settings);
      times.push(subject.readyMs);
      await subject.stop();
    }
  const ratio = median(now) / median(before);
  const figure = `${ratio.toFixed(2)} (${median(now).toFixed(0)} / ${median(before).toFixed(0)} ms)`;
  return { measure: "Start-up against the release", figure, mark: 1, met: ratio <= 1 };
}

/** Processor time of a server that has answered one call before. Its threads are all counted. */
async function processorMs(program, settings, calls) {
  const subject = await startSubject(program, settings, { isProbed: true });
  await subject.ok("get_incident", { identifier: calls[0].identifier });
  const times = [];
  let last = await subject.probe();
  for (const given of calls) {
    await subject.ok("read_attachment", given);
    const now = await subject.probe();
    times.push(now.cpuMs - last.cpuAfterMs);
    last = now;
  }
  await subject.stop();
  return times;
}

/** The costliest of usual calls, beside the build that RELEASED names. The two take turns. */
export async function attachmentsAgainstRelease() {
  const { RELEASED } = process.env;
  if (!RELEASED) return [];
  const { sim, settings, close } = await startInstance();
  const { sys_id: identifier } = sim.insert("incident", { short_description: "Evidence" });
  const photo = output(
    "convert -seed 1 -size 1008x756 plasma: -resize 400% -attenuate 0.4 +noise Gaussian -sampling-factor 2x2 -quality 92 jpg:-",
  );
  const rows = [];
  for (const [attachment, bytes, measures] of [
    ["a.jpg", photo, [[`A photo of 12 megapixels and ${(photo.length / 1e6).toFixed(1)} MB`, 0]]],
    [
      "a.pdf",
      longPdf(1000),
      [
        ["The first text of a PDF of 1,000 pages", 0],
        ["The next text of that PDF", 16_000],
      ],
    ],
  ]) {
    sim.attach(identifier, { name: attachment, contentType: "application/octet-stream", bytes });
    const calls = measures.map(([, offset]) => ({ identifier, attachment, offset }));
    const [now, before] = [[], []];
    for (let round = 0; round < REPEATS; round++) {
      now.push(await processorMs(PROGRAMS.product, settings, calls));
      before.push(await processorMs(RELEASED, settings, calls));
    }
    for (const [index, [measure]] of measures.entries()) {
      const [ms, msBefore] = [now, before].map((rounds) => median(rounds.map((times) => times[index])));
      const figure = `${(ms / msBefore).toFixed(2)} (${ms.toFixed(0)} / ${msBefore.toFixed(0)} ms)`;
      rows.push({ measure, figure, mark: 0.25, met: ms / msBefore <= 0.25 });
    }
  }
  await close();
  return rows;
}

export async function attachments() {
  const { sim, settings, close } = await startInstance();
  const attach = (name, bytes) => {
    const { sys_id: identifier } = sim.insert("incident", { short_description: "Evidence" });
    sim.attach(identifier, { name, contentType: "application/octet-stream", bytes });
    return { identifier, attachment: name };
  };
  const cost = async ([name, bytes, more]) => {
    const given = { ...attach(name, bytes), ...more };
    const subject = await startSubject(PROGRAMS.product, settings, { isProbed: true });
    await subject.ok("read_attachment", given);
    const before = await subject.probe();
    // Under another name, a file is parsed again and not taken from the cache.
    for (let done = 0; done < REPEATS; done++)
      await subject.ok("read_attachment", { ...attach(`${done}${name}`, bytes), ...more });
    const after = await subject.probe();
    await subject.stop();
    return { ms: (after.cpuMs - before.cpuMs) / REPEATS, mb: after.peakRssMb };
  };

  const rows = [];
  const [usual, tenfold] = [filesAt(1), filesAt(10)];
  for (const measure of Object.keys(usual)) {
    const [small, large] = [await cost(usual[measure]), await cost(tenfold[measure])];
    rows.push({
      measure: `Ten times: ${measure}`,
      figure: `time ${(large.ms / small.ms).toFixed(1)} (${small.ms.toFixed(0)} → ${large.ms.toFixed(0)} ms); memory ${small.mb.toFixed(0)} → ${large.mb.toFixed(0)} MB`,
      mark: 10,
      met: large.ms / small.ms <= 10 && large.mb / small.mb <= 10,
    });
  }
  for (const [measure, given] of [
    ["a zip bomb", { ...attach("a.zip", zipBomb()), member: "zeros.log" }],
    ["a gz bomb", attach("a.gz", output("head -c 400M /dev/zero | gzip"))],
    ["an image of 900 million pixels", attach("a.png", hugePixelImage())],
    ["a cut-off PDF", attach("a.pdf", firstHalf(tenfold["a PDF of 600 lines"][1]))],
  ]) {
    const ms = await refusal(settings, given);
    rows.push({
      measure: `Refusing ${measure}`,
      figure: `${ms.toFixed(0)} ms`,
      mark: REFUSAL_MS,
      met: ms <= REFUSAL_MS,
    });
  }
  if (process.env.RELEASED) rows.push(await startUp(settings, process.env.RELEASED));
  await close();
  return rows;
}
