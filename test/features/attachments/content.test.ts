import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { LIMITS, MB } from "../../../src/features/attachments/limits.ts";
import { runWorker } from "../../../src/features/attachments/run-worker.ts";
import { assertWarns, openDesk } from "../../support/desk.ts";
import { encoded, output, lacksMakers as skip } from "../../support/documents.ts";

const desk = await openDesk();
const identifier = desk.marks.catchUp;
let files = 0;

function attach(content, attachment = `file-${++files}`) {
  const body = content.chunks ? content : { bytes: Buffer.from(content) };
  desk.sim.attach(identifier, { name: attachment, contentType: "application/octet-stream", ...body });
  return { identifier, attachment };
}

const read = (file, more = {}) => desk.ok("read_attachment", { ...file, ...more });

async function pagesOf(file, more = {}) {
  const pages = [];
  for (let offset = 0; offset !== null; offset = pages.at(-1).data.next_offset)
    pages.push(await read(file, { ...more, offset }));
  return pages;
}

const joined = (pages) => pages.map(({ data }) => data.text).join("");
const noise = (outputLength) => createHash("shake256", { outputLength }).digest();

test("pages in any encoding join up to the whole text", { skip }, async () => {
  for (const [encoding, text] of [
    ["UTF-16", "ação 😀😀😀 障害\r\n".repeat(2500)],
    ["UTF-16BE", `\ufeff${"a😀".repeat(9000)}`],
    ["UTF-32", "ação 😀\r\n".repeat(1500)],
    ["SHIFT_JIS", `a${"サーバーに接続できませんでした。".repeat(1500)}`],
    ["WINDOWS-1251", "Не удалось подключиться к серверу печати.\r\n".repeat(600)],
    // The only byte beyond ASCII begins the second page, and in UTF-8 it would be the tail of a character.
    ["WINDOWS-1252", `${"the price is ok\n".repeat(1000)}€ is the price of the thing`],
  ]) {
    const pages = await pagesOf(attach(encoded(text, encoding)));
    assert.ok(pages.length > 1 && joined(pages) === text.replace("\ufeff", ""), encoding);
  }
});

test("an offset inside a UTF-16 character moves to the next", { skip }, async () => {
  const file = attach(encoded("a😀b", "UTF-16"));
  for (const offset of [-2, -3, -4, -5]) assert.equal((await read(file, { offset })).data.text, "b");
});

test("a guessed encoding is said to be one, and a named one overrules it", { skip }, async () => {
  const text = "O volume na unidade C não tem nome.";
  const file = attach(encoded(text, "CP850"));
  assertWarns((await read(file)).data, /is a guess/);
  const { data } = await read(file, { encoding: "cp850" });
  assert.deepEqual([data.text, data.warnings], [text, []]);
  assert.equal((await read(attach(encoded(text, "UTF-16LE")), { encoding: "utf-16" })).data.text, text);
  await desk.fails("invalid_input", "read_attachment", { ...file, encoding: "klingon" }, /no known/);
});

test("UTF-8 stays UTF-8, despite a stray byte or a start like another format's", async () => {
  const { data } = await read(attach(Buffer.concat([Buffer.from("ação "), Buffer.from([0xff])])));
  assert.equal(data.text, "ação \ufffd");
  for (const text of ["BMC export", "GIFT card declined", "MZ-4 is down", ""])
    assert.equal((await read(attach(text))).data.text, text);
});

test("no result passes 10,000 tokens, and an ordinary log has pages of over 11,000 bytes", async () => {
  const rareLetters = String.fromCodePoint(...[...noise(6000)].map((byte) => 0x20000 + byte * 97));
  for (const text of [
    noise(18_000).toString("base64"),
    "1\n".repeat(9000),
    '"\\'.repeat(9000),
    rareLetters.replace(/.{60}/gu, "$&1\n"),
  ]) {
    const file = attach(text);
    const pages = await pagesOf(file);
    assert.ok(joined(pages) === text);
    for (const page of [...pages, await read(file, { search: "1" })])
      for (const form of [page.text, JSON.stringify(page.data)]) assert.ok(countTokens(form) <= 10_000);
  }
  const log = attach("2026-06-17 10:00:01 INFO Saved the route <|endoftext|>\n".repeat(900));
  const { data } = await read(log, { offset: -11_000 });
  assert.deepEqual([data.text.length, data.next_offset], [11_000, null]);
});

test("a search prints what grep prints, and following its offsets finds each match once", {
  skip,
}, async () => {
  const log = [...noise(4000)]
    .map((byte, line) =>
      byte < 8 ? `${line} Error (a.b) é\n` : byte < 30 ? "\n" : `${line} error (axb) ਅĀ\n`,
    )
    .join("");
  const grep = (flags) => String(output(`grep -biF ${flags} 'error (a.b)' log`, { log })).trimEnd();
  const pages = await pagesOf(attach(log), { search: "ERROR (a.b)" });
  const matchesIn = (some) => some.flatMap(({ data }) => data.text.match(/^\d+:.*/gm));
  assert.ok(pages.length > 1 && grep("-C2").startsWith(pages[0].data.text));
  assert.equal(matchesIn(pages).join("\n"), grep(""));

  const wide = attach(encoded(log, "UTF-16"));
  const found = matchesIn(await pagesOf(wide, { search: "ERROR (a.b)" }));
  assert.equal(found.join("\n").replace(/^\d+:/gm, ""), grep("").replace(/^\d+:/gm, ""));
  const [offset, line] = found.at(-1).split(":");
  assert.ok((await read(wide, { offset: Number(offset) })).data.text.startsWith(line));
  assert.match((await read(wide, { search: "absent" })).text, /to the end have 0 matching lines\.$/);
});

test("a long line is cut around its match", async () => {
  const { data } = await read(attach(`${"a ".repeat(50_000)}needle${" b".repeat(50_000)}`), {
    search: "needle",
  });
  assert.match(data.text, /^0:…[a ]{100}needle[ b]{100,200}…$/);
});

test("a log past every limit on documents is still paged and searched", async () => {
  const megabyte = Buffer.from(`${"x".repeat(999)}\n`.repeat(1000));
  const file = attach({
    size: 101 * MB + 5,
    chunks: () => [...Array(101).fill(megabyte), Buffer.from("FATAL")],
  });
  assert.equal((await read(file, { offset: -5 })).data.text, "FATAL");
  const pages = await pagesOf(file, { search: "fatal" });
  assert.deepEqual(
    pages.map(({ data }) => data.matches),
    [0, 1],
  );
  const pdf = attach({ size: 51 * MB, chunks: () => Array(51).fill(Buffer.alloc(MB, "%PDF-1.7\n")) });
  await desk.fails("invalid_input", "read_attachment", pdf, /limit of 50 MB/);
});

test("a tall screenshot comes in parts at full size, which cover it all", { skip }, async () => {
  const tall = output("convert -seed 1 -size 32x225 xc: +noise Random -scale 4000% -depth 8 png24:-");
  const file = attach(tall);
  const pixels = (image, crop = "") => output(`convert image ${crop} -alpha off -depth 8 rgb:-`, { image });
  for (const [index, top] of [0, 1900, 3800, 5700, 7600].entries()) {
    const { data, content } = await read(file, { part: index + 1 });
    assert.deepEqual([data.part, data.parts], [index + 1, 5]);
    assert.ok(
      pixels(Buffer.from(content[1].data, "base64")).equals(pixels(tall, `-crop 1280x2000+0+${top}`)),
    );
  }
  assert.match((await read(file)).text, /Part 1 of 5; for more, part 2/);
  await desk.fails("invalid_input", "read_attachment", { ...file, part: 6 }, /has 5 parts/);
});

test("a photo is turned as its EXIF data says, and shrunk as ImageMagick shrinks it", { skip }, async () => {
  const photo = (size) => output(`convert -seed 1 -size 6x3 xc: +noise Random -resize ${size}! jpg:-`);
  const turned = (jpeg, orientation) => {
    const exif = `ffe1002245786966 0000 4d4d002a00000008 0001 0112000300000001000${orientation}0000 00000000`;
    return Buffer.concat([
      jpeg.subarray(0, 2),
      Buffer.from(exif.replaceAll(" ", ""), "hex"),
      jpeg.subarray(2),
    ]);
  };
  const small = photo("120x60");
  const photos = [turned(photo("2700x1350"), 6), ...[2, 3, 4, 5, 6, 7, 8].map((way) => turned(small, way))];
  for (const image of photos) {
    const shown = Buffer.from((await read(attach(image))).content[1].data, "base64");
    const actual = output("convert image -depth 8 ppm:-", { image: shown });
    const expected = output("convert image -auto-orient -scale '2000x2000>' -depth 8 ppm:-", { image });
    assert.equal(actual.toString("latin1", 0, 12), expected.toString("latin1", 0, 12));
    const error = actual.reduce((sum, byte, index) => sum + Math.abs(byte - expected[index]), 0);
    assert.ok(error / actual.length < 4, String(error / actual.length));
  }
});

test("a CMYK photo is read, and one that is cut off is refused", { skip }, async () => {
  const cmyk = output("convert -size 2100x900 xc:blue -colorspace CMYK jpg:-");
  const image = Buffer.from((await read(attach(cmyk))).content[1].data, "base64");
  assert.equal(
    String(output("convert image -format '%w %[fx:round(r)]%[fx:round(b)]' info:", { image })),
    "2000 01",
  );
  const photo = output("convert -size 2100x900 gradient: jpg:-");
  await desk.fails(
    "invalid_input",
    "read_attachment",
    attach(photo.subarray(0, -2000)),
    /damaged or cut off/,
  );
});

test("a grey or progressive photo keeps its shades, and a flaw is named", { skip }, async () => {
  const shade = "convert image -format '%w %[fx:round(10*p{1999,0}.r)] %[fx:round(10*p{1999,400}.b)]' info:";
  for (const [options, expected] of [
    ["gradient:white-gray20 -colorspace Gray", "2000 10 6"],
    ["gradient:red-blue -interlace JPEG", "2000 10 5"],
    ["gradient:red-blue -colorspace CMYK", "2000 10 5"],
  ]) {
    const photo = output(`convert -size 2101x901 ${options} jpg:-`);
    const { content, data } = await read(attach(photo));
    assert.equal(String(output(shade, { image: Buffer.from(content[1].data, "base64") })), expected);
    assert.equal(data.warnings.length, 1);
    await desk.fails("invalid_input", "read_attachment", attach(photo.subarray(0, -2000)), /cut off/);
  }
  const whole = output("convert -size 2100x900 gradient:red-blue jpg:-");
  const { data } = await read(attach(Buffer.concat([whole.subarray(0, -2000), whole.subarray(-2)])));
  assert.match(data.warnings[1], /has a flaw/);
});

test("a mail's HTML keeps its table, links and struck-out words", async () => {
  const html =
    '<style>p{}</style><table><tr><td><p>a</p></td><td></td><td>b</td></tr><tr><td>c</td></tr></table><s>Wipe</s> <a href="https://x.example/">it</a>';
  const mail = attach(gzipSync(`Content-Type: text/html\n\n${html}`), "mail.eml.gz");
  assert.match((await read(mail)).data.text, /^\| a +\| +\| b\n\| c\n~~Wipe~~ it \(https:\/\/x.example\/\)$/);
});

test("a screenshot of 6 MB makes a result under 1 MB, and other calls go on meanwhile", {
  skip,
}, async () => {
  const heavy = output("convert -seed 1 -size 1920x1080 xc: +noise Random -depth 8 png24:-");
  assert.ok(heavy.length > 6 * MB);
  const reading = read(attach(heavy));
  assert.equal(await Promise.race([reading, desk.ok("list_incidents").then(() => "list")]), "list");
  const { content, data } = await reading;
  assert.ok(JSON.stringify([content, data]).length < MB);
  assertWarns(data, /1920 × 1080 pixels, and is shown at/);
});

test("the worker is ended at its limits on buffers, heap and time", async () => {
  const job = (bytes, name) => ({ bytes, name, type: "" });
  const zeros = () => job(Buffer.concat(Array(190).fill(gzipSync(Buffer.alloc(MB)))), "zeros.gz");
  await assert.rejects(runWorker(zeros(), { ...LIMITS, memoryBytes: 50 * MB }), /50 MB of memory/);
  await assert.rejects(runWorker(zeros(), { ...LIMITS, seconds: 0.001 }), /0.001 s/);
  const tags = job(Buffer.from(`Content-Type: text/html\n\n${"<p>a</p>".repeat(500_000)}`), "tags.eml");
  await assert.rejects(runWorker(tags, { ...LIMITS, heapMb: 32 }), /32 MB of heap/);
});

test("files inside files are opened only so deep", async () => {
  let bytes = Buffer.from("core");
  for (let level = 0; level < LIMITS.levels; level++) bytes = gzipSync(bytes);
  assert.equal((await read(attach(bytes))).data.text, "core");
  await desk.fails("invalid_input", "read_attachment", attach(gzipSync(bytes)), /5 levels/);
});
