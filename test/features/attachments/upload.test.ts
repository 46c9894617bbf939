import assert from "node:assert/strict";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { openDesk } from "../../support/desk.ts";
import { tempFile, tempFolder } from "../../support/files.ts";

const BYTES = Buffer.from("89504e470d0a1a0a0000000d49484452fbfffe00", "hex");
const BASE64 = BYTES.toString("base64");

async function openUploads(settings = {}) {
  const desk = await openDesk({ settings });
  const given = (more) => ({ identifier: desk.marks.catchUp, file_name: "shot.png", ...more });
  return {
    writes: desk.writes,
    refuses: (code, more, pattern) => desk.fails(code, "add_attachment", given(more), pattern),
    async stores(more) {
      const { sys_id } = (await desk.ok("add_attachment", given(more))).data.attachment;
      const type = desk.sim.row("sys_attachment", sys_id).content_type;
      return { bytes: Buffer.from(desk.sim.attachmentBytes(sys_id)), type };
    },
  };
}

test("base64 in any usual form is stored as its bytes", async () => {
  const { stores } = await openUploads();
  const forms = [
    BASE64,
    BYTES.toString("base64url"),
    BASE64.replace(/.{8}/g, "$&\r\n"),
    `data:image/png;base64,${BASE64}`,
  ];
  for (const [index, base64] of forms.entries())
    assert.deepEqual(await stores({ base64, file_name: `${index}.png` }), {
      bytes: BYTES,
      type: "image/png",
    });
});

test("content that would make a corrupt file is refused, and text files still go as text", async () => {
  const { refuses, stores, writes } = await openUploads();
  for (const file_name of ["shot.PNG", "a.pdf", "a.xlsx", "a.xls", "a.svg"])
    for (const text of [BASE64, `data:image/png;base64,${BASE64}`])
      await refuses("invalid_input", { file_name, text }, /`base64`/);
  await refuses("invalid_input", { file_name: "a.pdf", text: "Some words" }, /`base64`/);
  for (const base64 of [`${BASE64.slice(0, 12)}...`, BASE64.slice(0, 13), BASE64 + BASE64, "not base64!"])
    await refuses("invalid_input", { base64 }, /not valid base64/);
  await refuses("invalid_input", { base64: BASE64, text: "x" }, /one of/);
  assert.deepEqual(writes(), []);
  const texts = {
    "key.txt": BASE64,
    "a.ts": "let a",
    "a.svg": "<svg/>",
    "a.xls": "a\tb",
    "a.pdf": "%PDF-1.4\n",
  };
  for (const [file_name, text] of Object.entries(texts))
    assert.equal(String((await stores({ file_name, text })).bytes), text);
});

test("a file is sent with its true type, and an empty one is refused as empty", async () => {
  const { refuses, stores } = await openUploads();
  const zip = Buffer.from("504b03041400000008000000", "hex").toString("base64");
  const office = "application/vnd.openxmlformats-officedocument";
  for (const [given, type] of [
    [{ file_name: "a.docx", base64: zip }, `${office}.wordprocessingml.document`],
    [{ file_name: "a.XLSX", base64: zip }, `${office}.spreadsheetml.sheet`],
    [{ file_name: "a.pptx", base64: zip }, `${office}.presentationml.presentation`],
    [{ file_name: "a.msg", base64: "0M8R4KGxGuEAAAAA" }, "application/vnd.ms-outlook"],
    [{ file_name: "misnamed.jpg", base64: BASE64 }, "image/png"],
    [{ file_name: "a.ts", base64: btoa("let a") }, "text/plain"],
    [{ file_name: "a.eml", text: "Subject: Hi" }, "message/rfc822"],
  ])
    assert.equal((await stores(given)).type, type, given.file_name);
  for (const empty of [{ text: "" }, { base64: "" }, {}])
    await refuses("invalid_input", empty, /The file is empty/);
});

test("a path is found as Windows and macOS copy and write it", async () => {
  const UPLOAD_DIR = tempFolder();
  const folder = "Relatórios".normalize("NFD");
  mkdirSync(join(UPLOAD_DIR, folder));
  const real = join(UPLOAD_DIR, folder, "Shot 9.41\u202fAM.png");
  writeFileSync(real, BYTES);
  const { stores, refuses } = await openUploads({ UPLOAD_DIR });
  const typed = "Relatórios/Shot 9.41 AM.png";
  const paths = [
    `"${real}"`,
    `'${typed}' `,
    `\u202a${real}`,
    typed,
    typed.replaceAll(" ", "\\ "),
    pathToFileURL(real).href,
  ];
  for (const path of paths) assert.deepEqual((await stores({ path })).bytes, BYTES, path);
  await refuses("policy", { path: `"${tempFile("private.txt", "private")}"` }, /outside/);

  writeFileSync(real.replace("\u202f", "\u00a0"), "another");
  await refuses("ambiguous", { path: typed }, /2 names/);
  assert.deepEqual((await stores({ path: real })).bytes, BYTES);
});
