import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { test } from "node:test";
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { lengthWithin } from "../../../src/output/tokens.ts";
import { openDesk } from "../../support/desk.ts";
import { run } from "../../support/program.ts";

const noise = (length, seed = "") => createHash("shake256", { outputLength: length }).update(seed).digest();
const drawn = (first, count, length, seed = "") => {
  const bytes = noise(2 * length, seed);
  const character = (_, index) => String.fromCodePoint(first + (bytes.readUInt16BE(2 * index) % count));
  return Array.from({ length }, character).join("");
};
const cjk = (length, seed = "") => drawn(0x4e00, 20_000, length, seed).replace(/.{40}/g, "$&1");
const WAY_ON =
  /\nCut here, with \d+ characters to go\. For the rest, call get_incident with identifier "(.+)"\./;

/** Puts each rest in its place, as a reader would, and holds every result to the limit. */
async function followed(desk, first) {
  const judged = (text) => {
    assert.ok(countTokens(text) <= 10_000, `${countTokens(text)} tokens`);
    assert.ok(text.isWellFormed());
    return text;
  };
  assert.match(judged(first), WAY_ON);
  let whole = first;
  for (let cut = lastCut(whole); cut; cut = lastCut(whole)) {
    const part = judged((await desk.ok("get_incident", { identifier: cut[1] })).text)
      .replace(/^Continued(:|, within the line that was cut:\n> )/, "")
      .replace(/\nThat is all of it\.$/, "");
    whole = whole.slice(0, cut.index) + part + whole.slice(cut.index + cut[0].length);
  }
  return whole;
}
const lastCut = (text) => [...text.matchAll(new RegExp(WAY_ON, "g"))].at(-1);

test("the estimate keeps random text of any script within the limit", () => {
  const samples = {
    base64: noise(30_000).toString("base64"),
    hex: noise(20_000).toString("hex"),
    dump: noise(20_000).toString("hex").replace(/../g, "$& "),
    digits: drawn(48, 10, 40_000),
    lower: drawn(97, 26, 30_000),
    upper: drawn(65, 26, 30_000),
    words: drawn(97, 26, 30_000).replace(/.{3}/g, "$& "),
    ascii: drawn(32, 95, 30_000),
    marks: drawn(33, 15, 30_000),
    spaces: drawn(97, 3, 50_000).replaceAll("a", " ").replaceAll("b", "\n").replaceAll("c", "\t"),
    cjk: cjk(9000),
    rareCjk: drawn(0x20000, 40_000, 5000),
    emoji: drawn(0x1f300, 700, 5000),
    hangul: drawn(0xac00, 11_000, 5000),
    cyrillic: drawn(0x410, 64, 12_000),
    greek: drawn(0x3b1, 25, 12_000),
    arabic: drawn(0x627, 20, 12_000),
    kana: drawn(0x3042, 180, 12_000),
  };
  for (const [name, text] of Object.entries(samples)) {
    const tokens = countTokens(text.slice(0, lengthWithin(text, 9600)));
    assert.ok(tokens <= 9850 && tokens > 3000, `${name}: ${tokens} tokens`);
  }
});

test("a 1 MB entry and a huge description leave room for the rest, and are read to the end", async () => {
  const desk = await openDesk();
  const description = `${cjk(12_000)}\n${drawn(0x1f600, 60, 6000)}`;
  const entry = noise(750_000).toString("base64");
  const { sys_id } = desk.sim.insert("incident", { short_description: "Dump", description });
  desk.sim.addJournal(sys_id, { field: "work_notes", text: entry });
  const { text, data } = await desk.ok("get_incident", { identifier: sys_id });
  assert.match(text, /work note:\n> [\s\S]*Times: /);
  assert.deepEqual([data.description, data._journal[0].text], [description, entry]);
  const whole = await followed(desk, text);
  assert.ok(whole.includes(`\n> ${entry}\n`) && whole.includes(`\n> ${description.replace("\n", "\n> ")}\n`));
});

test("100 wide rows and 300 groups are read to the end, and an oversized value opens with the remedy", async () => {
  const desk = await openDesk({ incidentCount: 20 });
  const rows = Array.from({ length: 300 }, (_, index) =>
    desk.sim.insert("incident", {
      short_description: `Wide ${cjk(40, `${index}`)}`,
      description: cjk(280, `${index}`),
    }),
  );
  const query = "short_descriptionSTARTSWITHWide";
  const list = await desk.ok("list_incidents", { query, limit: 100, fields: ["number", "description"] });
  assert.match(
    JSON.stringify(list.data),
    /^\{"warnings":\["The structured result is .*fewer `fields` or a lower `limit`/,
  );
  assert.match(list.text, /^Warning: The structured result/);
  assert.equal(list.data.records.length, 100);
  const table = await followed(desk, list.text);
  for (const { number, description } of list.data.records)
    assert.ok(table.includes(`${number} | "${description}"`));
  const count = await desk.ok("count_incidents", { query, group_by: ["short_description"] });
  const groups = await followed(desk, count.text);
  for (const { short_description } of rows) assert.ok(groups.includes(`"${short_description}" | 1`));
});

test("an ordinary page of 100 comes whole and unwarned", async () => {
  const { text } = await (await openDesk()).ok("list_incidents", { limit: 100 });
  assert.doesNotMatch(text, /Cut here|structured/);
});

test("a long article and a write's old value are read to the end", async () => {
  const desk = await openDesk();
  const steps = Array.from({ length: 3000 }, (_, index) => `Step ${index} of the long way round`);
  const html = steps.map((step) => `<p>${step}</p>`).join("");
  const { number } = desk.sim.insert("kb_knowledge", { workflow_state: "published", text: html });
  const article = await followed(desk, (await desk.ok("search_knowledge", { number })).text);
  assert.deepEqual(article.match(/Step .*/g), steps);

  const description = cjk(15_000);
  const { sys_id } = desk.sim.insert("incident", { short_description: "Old", description });
  const write = await desk.ok("update_incident", { identifier: sys_id, fields: { description: "New" } });
  assert.ok((await followed(desk, write.text)).includes(`"${description}" → "New"`));
  assert.equal(desk.writes().length, 1);
});

test("a rest is held for its own reader, and for half an hour", async () => {
  const desk = await openDesk();
  const { sys_id } = desk.sim.insert("incident", { description: cjk(5000) });
  const [, identifier] = WAY_ON.exec((await desk.ok("get_incident", { identifier: sys_id })).text);
  const other = await openDesk({ sim: desk.sim, account: desk.sim.addAccount({ userName: "other" }) });
  await other.fails("not_found", "get_incident", { identifier });
  await desk.ok("get_incident", { identifier });
  desk.clock.advance(31 * 60_000);
  await desk.fails("not_found", "get_incident", { identifier }, /repeat the call if it was a read/);
});

test("the command prints a long text whole, as it cannot be asked for the rest", async () => {
  const given = JSON.stringify({ limit: 100, fields: ["number", "sys_id", "description", "close_notes"] });
  const { stdout } = await run(["--demo", "call", "list_incidents", given]);
  assert.ok(lengthWithin(stdout, 10_000) < stdout.length);
  assert.equal(stdout.match(/^INC\d+ \|/gm).length, 100);
  assert.doesNotMatch(stdout, /Cut here/);
});
