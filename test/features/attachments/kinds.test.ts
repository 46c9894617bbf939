import assert from "node:assert/strict";
import { test } from "node:test";
import { zipSync } from "fflate";
import iconv from "iconv-lite";
import { deskForFiles } from "../../support/attached.ts";
import { assertWarns } from "../../support/desk.ts";
import { longPdf, msgOf, output, pdfOf, pdfStream, lacksMakers as skip } from "../../support/documents.ts";

const { desk, attach, call, read, refuses, allPages } = await deskForFiles();

const onePage = (font, shown, annotations = "", ...more) =>
  pdfOf([
    "<</Type/Catalog/Pages 2 0 R/AcroForm<</Fields[]>>>>",
    "<</Type/Pages/Count 1/Kids[3 0 R]>>",
    `<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Contents 4 0 R/Resources<</Font<</F<</Type/Font${font}>>>>>>/Annots[${annotations}]>>`,
    pdfStream(`BT/F 12 Tf 50 700 Td ${shown} Tj ET`),
    ...more,
  ]);

test("a PDF in Japanese or Chinese is read, with or without a description of its font", async () => {
  for (const [text, encoding, map, ordering, descriptor] of [
    ["印刷できません", "shift_jis", "90ms-RKSJ-H", "Japan1", ""],
    ["无法打印", "gbk", "GBK-EUC-H", "GB1", "/FontDescriptor<</FontName/Song/Flags 4>>"],
  ]) {
    const font = `/Subtype/Type0/BaseFont/Song/Encoding/${map}/DescendantFonts[<</Type/Font/Subtype/CIDFontType2/BaseFont/Song${descriptor}/CIDSystemInfo<</Registry(Adobe)/Ordering(${ordering})/Supplement 2>>>>]`;
    const data = await read("a.pdf", onePage(font, `<${iconv.encode(text, encoding).toString("hex")}>`));
    assert.deepEqual([data.text, data.warnings], [`[Page 1 of 1]\n${text}`, []]);
  }
});

test("a PDF gives its form's answers, its comments and its files", async () => {
  const annotations = [
    "/Widget/FT/Btn/T(VPN)/V/Yes/AS/Yes/AP<</N<</Yes 5 0 R/Off 5 0 R>>>>",
    "/Widget/FT/Btn/T(Admin)/V/Off/AS/Off/AP<</N<</Yes 5 0 R/Off 5 0 R>>>>",
    "/Widget/FT/Tx/T(Site)/V(Faro)",
    "/Text/Contents(Not approved)",
    "/FileAttachment/FS<</F(a.log)/EF<</F 6 0 R>>>>",
  ];
  const all = annotations.map((entry) => `<</Type/Annot/Rect[0 0 9 9]/Subtype${entry}>>`).join("");
  const file = attach(
    "a.pdf",
    onePage("/Subtype/Type1/BaseFont/Helvetica", "(Access)", all, pdfStream(""), pdfStream("FATAL")),
  );
  assert.match(
    (await call(file)).data.text,
    /Access\n\[Form fields]\n☒ VPN\n☐ Admin\nSite: Faro\n\[Comments]\nNot approved/,
  );
  assert.equal((await call(file, { member: "a.log" })).data.text, "FATAL");
});

test("the pages of a long PDF, which is read a part at a time, join up", async () => {
  const file = attach("a.pdf", longPdf(45));
  const lines = (await allPages(file))
    .map(({ text }) => text)
    .join("")
    .match(/^Page \d+, line \d+(?=: .*confirmed$)/gm);
  assert.deepEqual(
    lines,
    Array.from({ length: 1800 }, (_, index) => `Page ${Math.floor(index / 40) + 1}, line ${index % 40}`),
  );
});

const NO_BODY = { "__substg1.0_1000001F": undefined };

/** A msg's table of fixed-size properties, from tags and values. */
function properties(...entries) {
  const table = Buffer.alloc(32 + 16 * entries.length);
  for (const [index, [tag, value]] of entries.entries()) {
    table.writeUInt32LE(tag, 32 + 16 * index);
    table.writeBigUInt64LE(BigInt(value), 40 + 16 * index);
  }
  return { "__properties_version1.0": table };
}

test("a msg is read in the code page that it declares or implies, or that the caller names", {
  skip,
}, async () => {
  const mail = (...entries) =>
    msgOf("", "a.txt", "a", {
      ...NO_BODY,
      "__substg1.0_1000001E": iconv.encode("Принтер", "cp1251"),
      ...properties(...entries),
    });
  for (const entry of [
    [0x3ffd0003, 1251],
    [0x3ff10003, 1049],
    [0x3fde0003, 20866],
  ])
    assert.match((await read("a.msg", mail(entry))).text, /Принтер/);
  assert.match((await read("a.msg", mail(), { encoding: "cp1251" })).text, /Принтер/);
});

test("a msg gives a meeting's time and place, a signed body, and a body in RTF", { skip }, async () => {
  const meeting = msgOf("Review", "a.txt", "a", {
    "__nameid_version1.0/__substg1.0_00020102": Buffer.from("0220060000000000c000000000000046", "hex"),
    "__nameid_version1.0/__substg1.0_00030102": Buffer.from("0d820000060000000882000006000100", "hex"),
    "__nameid_version1.0/__substg1.0_00040102": Buffer.alloc(4),
    "__substg1.0_8001001F": Buffer.from("Room 4", "utf16le"),
    ...properties([0x80000040, (BigInt(Date.UTC(2026, 2, 2, 9)) + 11_644_473_600_000n) * 10_000n]),
  });
  assert.match((await read("a.msg", meeting)).text, /Start: Mon, 02 Mar 2026 09:00:00 GMT\nLocation: Room 4/);

  const mime =
    "Content-Type: multipart/signed; boundary=b\r\n\r\n--b\r\nContent-Transfer-Encoding: base64\r\n\r\nQXBwcm92ZWQ=\r\n--b--\r\n";
  const signed = msgOf("", "smime.p7m", mime, {
    ...NO_BODY,
    "__substg1.0_001A001F": Buffer.from("IPM.Note.SMIME.MultipartSigned", "utf16le"),
  });
  assert.match((await read("a.msg", signed)).text, /\n\nApproved$/);

  for (const rtf of [
    String.raw`{\rtf1\ansi Caf\'e9}`,
    String.raw`{\rtf1\ansi\ansicpg1252\fromhtml1 {\*\htmltag <p>}Caf\'e9}`,
  ]) {
    const header = Buffer.from("\0\0\0\0\0\0\0\0MELA\0\0\0\0");
    header.writeUInt32LE(rtf.length + 12);
    header.writeUInt32LE(rtf.length, 4);
    const mail = msgOf("", "a.txt", "a", {
      ...NO_BODY,
      "__substg1.0_10090102": Buffer.concat([header, Buffer.from(rtf)]),
    });
    assert.match((await read("a.msg", mail)).text, /\n\nCafé\n/);
  }
});

test("a saved web page is text under any name, and its source can be asked for", async () => {
  const page = '<html><meta charset="windows-1251"><p>Сбой</p>';
  assert.equal((await read("export.xls", iconv.encode(page, "cp1251"))).text, "Сбой");
  assert.equal((await read("a.html", page, { encoding: "utf-8" })).text, page);
  const archive =
    "MIME-Version: 1.0\r\nContent-Type: multipart/related; boundary=b\r\n\r\n--b\r\nContent-Type: text/html\r\nContent-Transfer-Encoding: quoted-printable\r\n\r\n<p>a=3Db</p>\r\n--b--";
  for (const name of ["steps.mht", "steps.doc"]) assert.equal((await read(name, archive)).text, "a=b");
});

test("a format that is not read is refused by its name", async () => {
  const ods = zipSync(
    { mimetype: Buffer.from("application/vnd.oasis.opendocument.spreadsheet") },
    { level: 0 },
  );
  for (const [content, name] of [
    [`ElfFile${"\0a".repeat(99)}`, /Windows event log/],
    [ods, /type ods/],
    [Buffer.from("377abcaf271c0004", "hex"), /type 7z/],
    ['<?xml version="1.0"?>\n<?mso-application progid="Excel.Sheet"?>', /Office 2003 XML/],
  ])
    await refuses("file", content, name);
});

test("a member whose name is in an unstated code page is found by its true name or its position", async () => {
  for (const [name, encoding] of [
    ["障害ログ.txt", "shift_jis"],
    ["отчёт.txt", "cp866"],
    ["ação.txt", "cp850"],
  ]) {
    const raw = iconv.encode(name, encoding).toString("latin1");
    const standIn = "x".repeat(raw.length);
    const zip = Buffer.from(zipSync({ first: Buffer.from("1"), [standIn]: Buffer.from("2") })).toString(
      "latin1",
    );
    const file = attach("a.zip", Buffer.from(zip.replaceAll(standIn, raw), "latin1"));
    for (const member of [name, "#2"]) assert.equal((await call(file, { member })).data.text, "2");
    const { data } = await call(file);
    assertWarns(data, /does not say how its names are encoded/);
    if (encoding !== "cp866") assert.ok(data.text.includes(name), data.text);
  }
});

test("a tar is read, and refused when cut off", { skip }, async () => {
  const tar = output("ln -s a.log link; tar c ./a.log link", { "a.log": "up\n".repeat(900) });
  assertWarns(await read("a.tar", tar), /not shown: 1 link/);
  assert.equal((await read("a.tar", tar, { member: "a.log" })).text, "up\n".repeat(900));
  await refuses("a.tar", tar.subarray(0, 2048), /cut off/);
});

test("a quarantined file is listed as such, and is not downloaded", async () => {
  const file = attach("invoice.txt", "payload");
  const { sys_id } = desk.sim.rows("sys_attachment").find((row) => row.file_name === file.attachment);
  desk.sim.update("sys_attachment", sys_id, { state: "not_available" });
  const { text } = await desk.ok("get_incident", { identifier: file.identifier, include: ["attachments"] });
  assert.match(text, /invoice.txt.*quarantined by the virus scan/);
  await desk.fails("invalid_input", "read_attachment", file, /quarantined/);
  assert.ok(!desk.sim.requests.some(({ path }) => path.includes(`${sys_id}/file`)));
});

test("a PDF's tick box comes with the words beside it", async () => {
  const box = (name, x, y) =>
    `<</Type/Annot/Rect[${x} ${y} ${x + 12} ${y + 12}]/Subtype/Widget/FT/Btn/T(${name})/V/Yes/AS/Yes/AP<</N<</Yes 5 0 R>>>>>>`;
  const boxes = box("Box1", 30, 698) + box("Box2", 200, 698) + box("Box3", 30, 600);
  const { text } = await read(
    "a.pdf",
    onePage("/Subtype/Type1/BaseFont/Helvetica", "(VPN)", boxes, pdfStream("")),
  );
  assert.match(text, /☒ Box1 \(before "VPN"\)\n☒ Box2 \(after "VPN"\)\n☒ Box3$/);
});

const mailWith = (charset, bytes) =>
  `From: a@example.com\nContent-Type: multipart/mixed; boundary=b\n\n--b\n\nSee the log.\n--b\nContent-Type: text/plain; charset=${charset}\nContent-Disposition: attachment; filename=a.log\nContent-Transfer-Encoding: base64\n\n${bytes.toString("base64")}\n--b--\n`;

test("a mail's file is read in the code page that the mail states, unless it is UTF-8", async () => {
  for (const bytes of [iconv.encode("Ошибка диска", "cp866"), Buffer.from("Ошибка диска")]) {
    const file = attach("a.eml", mailWith("cp866", bytes));
    const { data } = await call(file, { member: "a.log" });
    assert.deepEqual([data.text, data.warnings], ["Ошибка диска", []]);
    assert.equal((await call(file, { search: "диска" })).data.matches, 1);
  }
});

test("a mail that is cut off says so", async () => {
  const whole = mailWith("utf-8", Buffer.alloc(90, "a"));
  assert.deepEqual((await read("a.eml", whole)).warnings, []);
  assert.match((await read("a.eml", whole.slice(0, -50))).warnings[0], /cut off/);
});

test("a search finds each line of a file whose lines end with a carriage return alone", async () => {
  for (const encoding of ["utf8", "utf16le"]) {
    const { text, matches } = await read("a.csv", Buffer.from("\ufeffa,down\rb,up\rc,down\r", encoding), {
      search: "down",
    });
    assert.equal(matches, 2);
    assert.match(text, /^0:a,down\n\d+-b,up\n\d+:c,down$/);
  }
});

test("a page keeps its list's numbers, merged cells, choices, symbols and struck-out words", async () => {
  for (const [html, text] of [
    ['<ol type="a" start="26"><li>Stop<li>Start</ol>', "z. Stop\naa. Start"],
    ['<ol style="list-style-type: upper-roman"><li value="9">Stop<li>Start</ol>', "IX. Stop\nX. Start"],
    ["<ol reversed><li>Stop<li>Start</ol>", "2. Stop\n1. Start"],
    [
      '<table><tr><td rowspan="2">db1<td colspan="2">up<td>9<tr><td>a<td>b<td>7<tr><td colspan="4">end</table>',
      "| db1 | up | (as left) | 9\n| (as above) | a | b | 7\n| end",
    ],
    ["Role: <select><option>Admin<option selected>Reader</select>", "Role: (chosen: Reader)"],
    [
      '<span style="font-family:Wingdings">þ</span> VPN <font face="Wingdings">o</font> Admin',
      "☑ VPN ☐ Admin",
    ],
    ['<p style="color:red; text-decoration: line-through">Monday</p>Friday', "~~Monday~~\n\nFriday"],
  ])
    assert.equal((await read("a.html", html)).text, text);
});

test("a PDF's ticks in a dingbat font are ticks", async () => {
  const { text } = await read("a.pdf", onePage("/Subtype/Type1/BaseFont/ZapfDingbats", "(48o)"));
  assert.equal(text, "[Page 1 of 1]\n✓✗☐");
});
