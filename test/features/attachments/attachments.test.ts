import assert from "node:assert/strict";
import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { assertUnderstood, openDesk } from "../../support/desk.ts";
import { tempFile, tempFolder } from "../../support/files.ts";

const filesOn = (desk, name) => desk.sim.rows("sys_attachment").filter((row) => row.file_name === name);

test("text pages join up to the whole file, with no character cut", async () => {
  const desk = await openDesk();
  const identifier = desk.marks.catchUp;
  const whole = "ação 😀 障害\n".repeat(3000);
  desk.sim.attach(identifier, {
    name: "App.log",
    contentType: "application/octet-stream",
    bytes: Buffer.from(whole),
  });
  let joined = "";
  for (let offset = 0; offset !== null; ) {
    const { data } = await desk.ok("read_attachment", { identifier, attachment: "app.log", offset });
    joined += data.text;
    offset = data.next_offset;
  }
  assert.equal(joined, whole);
  assert.equal(
    (await desk.ok("read_attachment", { identifier, attachment: "app.log", offset: -6 })).data.text,
    "害\n",
  );
  await desk.fails(
    "invalid_input",
    "read_attachment",
    { identifier, attachment: "app.log", offset: 9_000_000 },
    /past the end/,
  );
});

test("a file is judged by its content, and an exact name wins", async () => {
  const { ok, fails, sim, marks } = await openDesk();
  const identifier = marks.withAttachments;
  const png = sim.attachmentBytes(
    sim.rows("sys_attachment").find((row) => row.content_type === "image/png").sys_id,
  );
  const attach = (name, contentType, bytes) => {
    sim.attach(identifier, { name, contentType, bytes: Buffer.from(bytes) });
    return { identifier, attachment: name };
  };
  for (const [name, type] of [
    ["a.png", "application/octet-stream"],
    ["b", "image/jpeg"],
  ])
    assert.equal((await ok("read_attachment", attach(name, type, png))).content[1].mimeType, "image/png");
  await fails("invalid_input", "read_attachment", attach("c.png", "image/png", "words"), /not really/);
  await fails(
    "invalid_input",
    "read_attachment",
    attach("d.log", "text/plain", Buffer.from("words", "utf16le")),
    /UTF-16/,
  );
  assert.match((await ok("read_attachment", attach("e.log", "text/plain", "up\n\0\0\0FATAL"))).text, /FATAL/);
  attach("Relatório.txt", "text/plain", "other");
  assert.equal(
    (await ok("read_attachment", attach("relatorio.txt", "text/plain", "this"))).data.text,
    "this",
  );
  await ok("add_attachment", { identifier, file_name: "notes.ts", text: "let a" });
  assert.equal((await ok("read_attachment", { identifier, attachment: "notes.ts" })).data.text, "let a");
});

test("an image comes as an image, and other files get a clear answer", async () => {
  const desk = await openDesk();
  const identifier = desk.marks.withAttachments;
  const { content } = await desk.ok("read_attachment", { identifier, attachment: "screenshot.png" });
  assert.deepEqual(content[1], {
    type: "image",
    mimeType: "image/png",
    data: Buffer.from(desk.sim.attachmentBytes(filesOn(desk, "screenshot.png")[0].sys_id)).toString("base64"),
  });
  desk.sim.attach(identifier, {
    name: "big.png",
    contentType: "image/png",
    bytes: new Uint8Array(4_000_000),
  });
  desk.sim.attach(identifier, {
    name: "wide.txt",
    contentType: "text/plain",
    bytes: Buffer.from("\ufeffhello", "utf16le"),
  });
  assert.match(
    (await desk.ok("read_attachment", { identifier, attachment: "steps.pdf" })).text,
    /press Save/,
  );
  assert.equal((await desk.ok("read_attachment", { identifier, attachment: "wide.txt" })).data.text, "hello");
  await desk.fails(
    "invalid_input",
    "read_attachment",
    { identifier, attachment: "big.png" },
    /not really.*sys_attachment.do/,
  );
  await desk.fails(
    "not_found",
    "read_attachment",
    { identifier: desk.marks.catchUp, attachment: filesOn(desk, "steps.pdf")[0].sys_id },
    /It has: none/,
  );
  desk.sim.addFault({ kind: "hibernating", match: { path: "/file" } });
  await desk.fails(
    "unexpected_response",
    "read_attachment",
    { identifier, attachment: "screenshot.png" },
    /a web page came back/,
  );
});

test("an upload happens once, even when its answer is lost", async () => {
  const desk = await openDesk();
  const given = { identifier: desk.marks.catchUp, file_name: "notes & more.csv", text: "a,ç\n" };
  await desk.ok("add_attachment", { ...given, dry_run: true });
  desk.sim.addFault({ kind: "late-commit", afterMs: 5000, answer: "reset", match: { method: "POST" } });
  await desk.fails("outcome_unknown", "add_attachment", given);
  await desk.fails("outcome_unknown", "add_attachment", given);
  desk.clock.advance(6000);
  assert.equal((await desk.ok("add_attachment", given)).data._replayed, true);
  const [file, ...twins] = filesOn(desk, given.file_name);
  assert.deepEqual(
    [Buffer.from(desk.sim.attachmentBytes(file.sys_id)).toString(), file.content_type, twins],
    [given.text, "text/csv", []],
  );
  desk.sim.addFault({ kind: "reset", when: "after", match: { method: "POST" } });
  assertUnderstood(
    (await desk.ok("add_attachment", { ...given, file_name: "b.txt" })).data,
    /answer was lost/,
  );
});

test("an upload stored with another size is an error, and one needs approval", async () => {
  const { sim, marks } = await openDesk();
  const given = { identifier: marks.catchUp, file_name: "a.txt", text: "hello" };
  const fetch = (url, init) => sim.fetch(url, { ...init, body: init.body?.subarray(1) });
  assert.doesNotMatch(
    await (await openDesk({ sim, fetch })).fails(
      "unexpected_response",
      "add_attachment",
      given,
      /4 bytes, not 5/,
    ),
    /Nothing was changed/,
  );
  await (await openDesk({ settings: { CONFIRM: "customer-visible" } })).fails(
    "policy",
    "add_attachment",
    given,
    /approve/,
  );
});

test("a path is taken only where its real location is inside UPLOAD_DIR", async () => {
  const base = tempFolder();
  const UPLOAD_DIR = join(base, "up");
  for (const folder of [join(UPLOAD_DIR, "sub"), `${UPLOAD_DIR}-other`])
    mkdirSync(folder, { recursive: true });
  writeFileSync(join(UPLOAD_DIR, "..dump.bin"), Buffer.from([0, 255]));
  writeFileSync(`${UPLOAD_DIR}-other/x`, "private");
  const outside = tempFile("private.txt", "private");
  symlinkSync(outside, join(UPLOAD_DIR, "link"));
  symlinkSync(`${UPLOAD_DIR}-other`, join(UPLOAD_DIR, "folder-link"));
  const desk = await openDesk({ settings: { UPLOAD_DIR } });
  const upload = (path) => ({ identifier: desk.marks.catchUp, file_name: "dump.bin", path });
  for (const path of [outside, "link", "folder-link/x", "../up-other/x", "../missing"])
    await desk.fails("policy", "add_attachment", upload(path), /outside/);
  await desk.fails("invalid_input", "add_attachment", upload("sub"), /not a plain file/);
  await desk.fails("not_found", "add_attachment", upload("missing"));
  await desk.fails(
    "invalid_input",
    "add_attachment",
    { ...upload("..dump.bin"), file_name: "../x" },
    /plain name/,
  );
  await (await openDesk()).fails("policy", "add_attachment", upload(outside), /UPLOAD_DIR is not set/);
  assert.deepEqual(desk.writes(), []);
  const { data } = await desk.ok("add_attachment", upload("..dump.bin"));
  assert.deepEqual([...desk.sim.attachmentBytes(data.attachment.sys_id)], [0, 255]);
});
