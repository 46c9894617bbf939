import assert from "node:assert/strict";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { zipSync } from "fflate";
import { deskForFiles } from "../../support/attached.ts";
import { assertWarns } from "../../support/desk.ts";
import { longPdf } from "../../support/documents.ts";

const { attach, call, read, allPages } = await deskForFiles();
const zip = (files) =>
  zipSync(Object.fromEntries(Object.entries(files).map(([name, content]) => [name, Buffer.from(content)])));
const wide = (text) => Buffer.from(text, "utf16le");

test("a search looks inside members at any depth, and its offsets lead into them", async () => {
  const file = attach(
    "a.zip",
    zip({ "a.log": "fine", "in.zip": zip({ "b.log.gz": gzipSync("up\nroute lost"), "c.pdf": longPdf(1) }) }),
  );
  const { data } = await call(file, { search: "route lost" });
  assert.deepEqual(
    [data.text, data.matches, data.warnings],
    ['[Member "in.zip/b.log.gz"]\n0-up\n3:route lost', 1, []],
  );
  assert.equal((await call(file, { member: "in.zip/b.log.gz", offset: 3 })).data.text, "route lost");
  assert.match((await call(file, { search: "line 39" })).data.text, /^\[Member "in.zip\/c.pdf"]/);
  assert.match((await call(file, { search: "absent" })).text, /0 matching lines/);
});

test("following a search through an archive finds each match once", async () => {
  const logs = [50, 1, 70, 30].map((length, log) =>
    Array.from({ length }, (_, line) => `hit ${log}.${line}`),
  );
  const file = attach(
    "a.zip",
    zip(Object.fromEntries(logs.map((lines, log) => [`${log}.log`, lines.join("\n")]))),
  );
  const pages = await allPages(file, { search: "hit" });
  assert.deepEqual(
    pages.flatMap(({ text }) => text.match(/(?<=^\d+:).*/gm)),
    logs.flat(),
  );
});

test("a search that could not read everything names the rest, and gives no count of zero", async () => {
  for (const [name, content, why] of [
    ["a.zip", zip({ "a.log": "fine", "b.evtx": "ElfFile\0" }), /"b.evtx".*event log/],
    ["a.log", `${"fine\n".repeat(9000)}${"\x01\0\0\x02".repeat(50)}`, /not readable text/],
  ]) {
    const { data, text } = await call(attach(name, content), { search: "fatal" });
    assertWarns(data, why);
    assert.deepEqual([data.matches, data.searched_all], [undefined, false]);
    assert.doesNotMatch(text, /0 matching/);
  }
});

test("a search matches what a person sees", async () => {
  for (const [line, search] of [
    ["\x1b[1;31mERROR\x1b[0m disk", "error disk"],
    ["ação falhou".normalize("NFD"), "ação"],
    ["ação falhou", "AÇÃO".normalize("NFD")],
    ["12\u202f000\u00a0MB \t free", "12 000 MB free"],
    ["time\u00adout\u200b", "timeout"],
    ["can’t save", "can't"],
  ]) {
    const { matches, text } = await read("a.log", line, { search });
    assert.equal(matches, 1, search);
    assert.doesNotMatch(text, /\[\d/);
  }
});

test("colour codes leave a page, wherever its edge divides one, and hide no secret", async () => {
  const file = attach("a.log", "system\x1b[1;31mdown\x1b[0m");
  for (let offset = 6; offset <= 13; offset++) assert.equal((await call(file, { offset })).data.text, "down");
  const token = `ghp_${"aB3dE6gH9".repeat(4)}`;
  assert.doesNotMatch((await read("a.log", `ghp_\x1b[1m${token.slice(4)}`)).text, /aB3dE6/);
});

test("a log that is UTF-16 in part is read and searched in both parts", async () => {
  const [first, second] = [
    "INFO início do serviço\r\n".repeat(700),
    "ERROR the disk is full!\r\n".repeat(701),
  ];
  for (const parts of [
    [wide(`\ufeff${first}`), Buffer.from(second), wide("último passo\r\n")],
    [Buffer.from(first), wide(second), Buffer.from("último passo\r\n")],
  ]) {
    const file = attach("a.log", Buffer.concat(parts));
    assert.ok(
      (await allPages(file)).map(({ text }) => text).join("") === `${first}${second}último passo\r\n`,
    );
    assert.equal((await call(file, { search: "disk is full" })).data.matches, 50);
    assert.equal((await call(file, { search: "último" })).data.matches, 1);
  }
});
