import assert from "node:assert/strict";
import { test } from "node:test";
import { zipSync } from "fflate";
import { deskForFiles } from "../../support/attached.ts";
import { assertWarns } from "../../support/desk.ts";
import { longPdf, oleOf, lacksMakers as skip } from "../../support/documents.ts";

const { attach, call, read, refuses, allPages } = await deskForFiles();

const OOXML = "http://schemas.openxmlformats.org";
const NAMESPACES = `xmlns:w="${OOXML}/wordprocessingml/2006/main" xmlns:r="${OOXML}/officeDocument/2006/relationships" xmlns:a="${OOXML}/drawingml/2006/main" xmlns:p="${OOXML}/presentationml/2006/main"`;
const root = (name, content, more = "") => `<${name} ${NAMESPACES} ${more}>${content}</${name}>`;

/** Each is a type and a target, and is given the id r0, r1 and so on. */
const relations = (...pairs) =>
  `<Relationships xmlns="${OOXML}/package/2006/relationships">${pairs.map(([type, target], index) => `<Relationship Id="r${index}" Type="${OOXML}/officeDocument/2006/relationships/${type}" Target="${target}"/>`).join("")}</Relationships>`;

function packageOf(main, kind, parts) {
  const all = {
    "[Content_Types].xml": `<Types xmlns="${OOXML}/package/2006/content-types"><Override PartName="/${main}" ContentType="application/vnd.openxmlformats-officedocument.${kind}.main+xml"/><Override PartName="/xl/styles.xml" ContentType="application/vnd.openxmlformats-officedocument.spreadsheetml.styles+xml"/></Types>`,
    "_rels/.rels": relations(["officeDocument", main]),
    ...parts,
  };
  return zipSync(
    Object.fromEntries(Object.entries(all).map(([name, content]) => [name, Buffer.from(content)])),
  );
}

const run = (text) => `<w:r><w:t xml:space="preserve">${text}</w:t></w:r>`;
const p = (content) => `<w:p>${content}</w:p>`;
const docx = (body, parts = {}, related = []) =>
  packageOf("word/document.xml", "wordprocessingml.document", {
    "word/document.xml": root("w:document", `<w:body>${body}</w:body>`),
    "word/_rels/document.xml.rels": relations(...related),
    ...parts,
  });

test("a form says which boxes are ticked and what was chosen, however Word stores that", async () => {
  const field = (data) =>
    `<w:r><w:fldChar w:fldCharType="begin"><w:ffData>${data}</w:ffData></w:fldChar></w:r><w:r><w:instrText>FORMCHECKBOX</w:instrText></w:r><w:r><w:fldChar w:fldCharType="end"/></w:r>`;
  const control = (content) =>
    `<w:sdt><w:sdtPr><w:id w:val="1"/></w:sdtPr><w:sdtContent>${content}</w:sdtContent></w:sdt>`;
  const { text, warnings } = await read(
    "form.docx",
    docx(
      p(control(run("☒")) + run(" VPN")) +
        p(field('<w:checkBox><w:default w:val="0"/><w:checked/></w:checkBox>') + run(" Mail")) +
        p(field('<w:checkBox><w:default w:val="1"/><w:checked w:val="0"/></w:checkBox>') + run(" Admin")) +
        p(`<w:r><w:sym w:font="Wingdings" w:char="F0FE"/></w:r>${run(" Badge")}`) +
        p(
          field(
            '<w:ddList><w:result w:val="1"/><w:listEntry w:val="Porto"/><w:listEntry w:val="Faro"/></w:ddList>',
          ),
        ) +
        `<w:tbl>${control(`<w:tr><w:tc>${p(run("Root"))}</w:tc>${control(`<w:tc>${p(run("☐"))}</w:tc>`)}</w:tr>`)}</w:tbl>` +
        p(
          `${run("prn")}<w:r><w:noBreakHyphen/></w:r>${run("01 at C:\\a_b, 10")}<w:r><w:rPr><w:vertAlign w:val="superscript"/></w:rPr><w:t>6</w:t></w:r>`,
        ),
    ),
  );
  assert.equal(text, "☒ VPN\n☒ Mail\n☐ Admin\n☑ Badge\nFaro\n| Root | ☐\nprn-01 at C:\\a_b, 10^(6)");
  assert.deepEqual(warnings, []);
});

test("a list has Word's numbers across a break, a skipped level and a restart", async () => {
  const level = (index, text) =>
    `<w:lvl w:ilvl="${index}"><w:start w:val="1"/><w:numFmt w:val="decimal"/><w:lvlText w:val="${text}"/></w:lvl>`;
  const definition = (id) =>
    `<w:abstractNum w:abstractNumId="${id}">${level(0, "%1.")}${level(1, "%1.%2.")}</w:abstractNum>`;
  const list = (id, of, more = "") =>
    `<w:num w:numId="${id}"><w:abstractNumId w:val="${of}"/>${more}</w:num>`;
  const restart = '<w:lvlOverride w:ilvl="0"><w:startOverride w:val="1"/></w:lvlOverride>';
  const numbering = root(
    "w:numbering",
    definition(0) + definition(1) + list(1, 0) + list(2, 1) + list(3, 0) + list(4, 0, restart),
  );
  const item = (id, depth, text) =>
    p(`<w:pPr><w:numPr><w:ilvl w:val="${depth}"/><w:numId w:val="${id}"/></w:numPr></w:pPr>${run(text)}`);
  const body = [
    item(1, 0, "a"),
    p(run("shot")),
    item(1, 0, "b"),
    item(2, 1, "c"),
    item(2, 0, "d"),
    item(3, 0, "e"),
    item(4, 0, "f"),
    p(`<w:pPr><w:pStyle w:val="Step"/></w:pPr>${run("g")}`),
  ];
  const { text } = await read(
    "steps.docx",
    docx(
      body.join(""),
      {
        "word/numbering.xml": numbering,
        "word/styles.xml": root(
          "w:styles",
          '<w:style w:type="paragraph" w:styleId="Step"><w:pPr><w:numPr><w:numId w:val="1"/></w:numPr></w:pPr></w:style>',
        ),
      },
      [
        ["numbering", "numbering.xml"],
        ["styles", "styles.xml"],
      ],
    ),
  );
  assert.equal(text, "1. a\nshot\n2. b\n  1.1. c\n2. d\n3. e\n1. f\n2. g");
});

test("a document's margins and comments are shown, its files are members, and the rest is named", {
  skip,
}, async () => {
  const dragged = Buffer.from(
    "\0\0\0\0\x02\0a.log\0C:\\a.log\0\0\0\x03\0\x02\0\0\0t\0\x05\0\0\0FATAL",
    "latin1",
  );
  const file = attach(
    "report.docx",
    docx(
      `${p(run("Body"))}<w:altChunk r:id="r2"/><w:unheardOf>${p(run("Lost"))}</w:unheardOf>`,
      {
        "word/header1.xml": root("w:hdr", p(run("Draft"))),
        "word/comments.xml": root(
          "w:comments",
          `<w:comment w:id="0" w:author="Ana">${p(run("Wrong host"))}</w:comment>`,
        ),
        "word/part.html": "<p>Inserted</p>",
        "word/embeddings/oleObject1.bin": oleOf({ CONTENTS: longPdf(1) }),
        "word/embeddings/oleObject2.bin": oleOf({ "\x01Ole10Native": dragged }),
        "word/charts/chart1.xml": "<c/>",
        "word/diagrams/data1.xml": "<d/>",
      },
      [
        ["header", "header1.xml"],
        ["comments", "comments.xml"],
        ["aFChunk", "part.html"],
      ],
    ),
  );
  const { data } = await call(file);
  assert.match(data.text, /^Body\n\(embedded file: part.html\).*footers]\nDraft.*Ana: Wrong host/s);
  assertWarns(data, /not shown: 1 chart, 1 diagram, some text/);
  assertWarns(data, /3 embedded files/);
  for (const [member, text] of [
    ["part.html", /^Inserted$/],
    ["oleObject1.bin", /Page 1, line 0/],
    ["oleObject2.bin", /^FATAL$/],
  ])
    assert.match((await call(file, { member })).data.text, text);
});

test("the pages of a long document, which is read a part at a time, join up", async () => {
  const lines = Array.from({ length: 3000 }, (_, index) => `Step ${index} saved the route and its stops`);
  const padded = (line) => p(`<w:r><w:rPr>${"<w:b/>".repeat(40)}</w:rPr></w:r>${run(line)}`);
  const body = lines.map((line) => `<w:tbl><w:tr><w:tc>${padded(line)}</w:tc></w:tr></w:tbl>${p(run("."))}`);
  const pages = await allPages(attach("a.docx", docx(body.join(""))));
  assert.ok(pages.map(({ text }) => text).join("") === lines.map((line) => `| ${line}\n.`).join("\n"));
});

const SHEET = `xmlns="${OOXML}/spreadsheetml/2006/main"`;
/** Style n has the nth of `formats`, counted from 1. A number is one of Excel's built-in formats. */
function xlsx(sheets, { formats = [], settings = "", parts = {} } = {}) {
  const ids = formats.map((format, index) => (typeof format === "number" ? format : 164 + index));
  const custom = formats.map((code, index) =>
    ids[index] < 164 ? "" : `<numFmt numFmtId="${ids[index]}" formatCode="${code}"/>`,
  );
  return packageOf("xl/workbook.xml", "spreadsheetml.sheet", {
    "xl/workbook.xml": root(
      "workbook",
      `${settings}<sheets>${sheets.map(([, state = "visible"], index) => `<sheet name="S${index}" sheetId="${index + 1}" state="${state}" r:id="r${index}"/>`).join("")}</sheets>`,
      SHEET,
    ),
    "xl/_rels/workbook.xml.rels": relations(
      ...sheets.map((_, index) => ["worksheet", `worksheets/sheet${index}.xml`]),
    ),
    "xl/styles.xml": root(
      "styleSheet",
      `<numFmts>${custom.join("")}</numFmts><cellXfs>${[0, ...ids].map((id) => `<xf numFmtId="${id}"/>`).join("")}</cellXfs>`,
      SHEET,
    ),
    ...Object.fromEntries(
      sheets.map(([rows, , after = ""], index) => [
        `xl/worksheets/sheet${index}.xml`,
        root("worksheet", `<sheetData>${rows}</sheetData>${after}`, SHEET),
      ]),
    ),
    ...parts,
  });
}
const row = (number, value, style = 0, column = "A") =>
  `<row r="${number}"><c r="${column}${number}" s="${style}"><v>${value}</v></c></row>`;

test("dates, times and durations have one form, and other numbers are not rounded", async () => {
  const cases = [
    ["yyyymmdd", 46083, "2026-03-02"],
    ["[$-416]d\\ &quot;de&quot;\\ mmmm;@", 46083.5, "2026-03-02 12:00:00"],
    [14, 46083, "2026-03-02"],
    [31, 46083, "2026-03-02"],
    ["[h]:mm:ss", 26.5 / 24, "26:30:00"],
    [46, 26.5 / 24, "26:30:00"],
    ["h:mm AM/PM", 0.41666666666, "10:00:00"],
    ["mm:ss.000", 1.25 / 86400, "00:00:01.250"],
    ["0%", 0.155, "15.5%"],
    ["00000", 501, "00501"],
    ["0 &quot;days&quot;", 2.75, "2.75 (3 days)"],
    ["[Red]0.00E+00", 1234.5, "1234.5"],
  ];
  const rows = cases.map(([, value], index) => row(index + 1, value, index + 1)).join("");
  const { text, warnings } = await read(
    "a.xlsx",
    xlsx([[rows]], { formats: cases.map(([format]) => format) }),
  );
  assert.deepEqual([text.trim().split("\n").slice(1), warnings], [cases.map(([, , shown]) => shown), []]);
  const fromMac = xlsx([[row(1, 44621, 1)]], { formats: [14], settings: '<workbookPr date1904="1"/>' });
  assert.match((await read("a.xlsx", fromMac)).text, /2026-03-02/);
});

test("a workbook shows hidden sheets, links, shapes, bare formulas and far cells for what they are", async () => {
  const file = xlsx(
    [
      [
        `${row(1, 7)}<row r="3"><c r="B3"><f>A1*2</f><v></v></c></row>`,
        "visible",
        '<hyperlinks><hyperlink ref="A1" r:id="r0"/></hyperlinks>',
      ],
      [row(1, 1) + row(1048576, 2, 0, "XFD"), "hidden"],
    ],
    {
      parts: {
        "xl/worksheets/_rels/sheet0.xml.rels": relations(
          ["hyperlink", "https://x.example/"],
          ["drawing", "../drawings/d.xml"],
          ["vmlDrawing", "../drawings/v.vml"],
        ),
        "xl/drawings/d.xml": "<a:p><a:r><a:t>Do not </a:t></a:r><a:r><a:t>reboot</a:t></a:r></a:p>",
        "xl/drawings/v.vml":
          '<v:shape id="a"><v:textbox><div>VPN</div></v:textbox><x:ClientData ObjectType="Checkbox"><x:Anchor>1, 0, 2, 0</x:Anchor><x:Checked>1</x:Checked></x:ClientData></v:shape>',
      },
    },
  );
  assert.equal(
    (await read("a.xlsx", file)).text,
    '[Sheet "S0"]\n7 (https://x.example/)\n\n,=A1*2\n[Tick boxes]\n☒ VPN (row 3, column 2)\n[Text boxes]\nDo not reboot\n\n[Sheet "S1", hidden]\n1\n[From cell XFD1048576]\n2\n',
  );
});

test("the pages of a long workbook, which is read a part at a time, join up", async () => {
  const numbers = Array.from({ length: 20_000 }, (_, index) => 1_000_000 + index);
  const pages = await allPages(
    attach("a.xlsx", xlsx([[numbers.map((value, index) => row(index + 1, value)).join("")], [row(1, 5)]])),
  );
  assert.ok(
    pages.map(({ text }) => text).join("") === `[Sheet "S0"]\n${numbers.join("\n")}\n\n[Sheet "S1"]\n5\n`,
  );
});

test("slides come in the order shown, and a hidden one is marked", async () => {
  const slide = (text, more = "") =>
    root(
      "p:sld",
      `<p:cSld><p:spTree><p:sp><p:txBody><a:p><a:r><a:t>${text}</a:t></a:r></a:p></p:txBody></p:sp></p:spTree></p:cSld>`,
      more,
    );
  const deck = packageOf("ppt/presentation.xml", "presentationml.presentation", {
    "ppt/presentation.xml": root(
      "p:presentation",
      '<p:sldIdLst><p:sldId id="256" r:id="r1"/><p:sldId id="257" r:id="r0"/></p:sldIdLst>',
    ),
    "ppt/_rels/presentation.xml.rels": relations(
      ["slide", "slides/slide1.xml"],
      ["slide", "slides/slide2.xml"],
    ),
    "ppt/slides/slide1.xml": slide("Old plan", 'show="0"'),
    "ppt/slides/slide2.xml": slide("Timeline"),
  });
  const { text, warnings } = await read("a.pptx", deck);
  assert.deepEqual([text, warnings], ["[Slide 1 of 2]\nTimeline\n[Slide 2 of 2, hidden]\nOld plan", []]);
});

test("RTF is text in its code page, with its tick boxes and deletions, and is refused when cut off", async () => {
  const box = (settings) =>
    String.raw`{\field{\*\fldinst FORMCHECKBOX {\*\formfield{\fftype1${settings}}}}{\fldrslt }}`;
  const rtf = String.raw`{\rtf1\ansi\ansicpg1250 \'c8l\'e1nek ${box("\\ffres1")}a ${box("\\ffres25\\ffdefres0")}b {\deleted old}\par}`;
  assert.equal((await read("note.doc", rtf)).text, "Článek ☒a ☐b ~~old~~");
  assert.match(
    (await read("a.rtf", String.raw`{\rtf1{\field{\*\fldinst FORMCHECKBOX}}a}`)).text,
    /state not stored/,
  );
  await refuses("note.rtf", rtf.slice(0, -5), /cut off/);
});

test("symbol fonts, ticks used as bullets, and raised or hidden text keep their meaning in a docx", async () => {
  const styled = (style, text) => `<w:r><w:rPr>${style}</w:rPr><w:t>${text}</w:t></w:r>`;
  const wingdings = '<w:rFonts w:ascii="Wingdings" w:hAnsi="Wingdings"/>';
  const bullet = (level, mark, font = "") =>
    `<w:lvl w:ilvl="${level}"><w:numFmt w:val="bullet"/><w:lvlText w:val="${mark}"/><w:rPr>${font}</w:rPr></w:lvl>`;
  const item = (level, text) =>
    p(`<w:pPr><w:numPr><w:ilvl w:val="${level}"/><w:numId w:val="1"/></w:numPr></w:pPr>${run(text)}`);
  const levels = bullet(0, "\uf0fe", wingdings) + bullet(1, "☐") + bullet(2, "o");
  const body =
    p(
      `${styled(wingdings, "þ")}${run(" VPN ")}${styled(wingdings, "o")}${run(" Admin ")}${styled("<w:vanish/>", "draft")}<w:r><w:footnoteReference w:id="2"/></w:r>`,
    ) +
    item(0, "Backup") +
    item(1, "Restore") +
    item(2, "Disk");
  const parts = {
    "word/numbering.xml": root(
      "w:numbering",
      `<w:abstractNum w:abstractNumId="0">${levels}</w:abstractNum><w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>`,
    ),
    "word/footnotes.xml": root(
      "w:footnotes",
      `<w:footnote w:id="2">${p(run("10") + styled('<w:vertAlign w:val="superscript"/>', "3"))}</w:footnote>`,
    ),
  };
  const { text, warnings } = await read(
    "a.docx",
    docx(body, parts, [
      ["numbering", "numbering.xml"],
      ["footnotes", "footnotes.xml"],
    ]),
  );
  assert.equal(
    text,
    "☑ VPN ☐ Admin (hidden: draft)[fn2]\n- ☑ Backup\n  - ☐ Restore\n    - Disk\n[fn2] 10^(3)",
  );
  assert.deepEqual(warnings, []);
});

test("the same keep their meaning in RTF", async () => {
  const { text, warnings } = await read(
    "a.rtf",
    String.raw`{\rtf1\ansi{\fonttbl{\f0\fswiss Arial;}{\f1\fnil\fcharset2{\*\panose 05}Wingdings;}}{\stylesheet{\*\cs1\super Anchor;}}
\f0 {\f1\fs20 \'fe} VPN \f1 o\f0  Admin {\field{\*\fldinst SYMBOL 253 \\f "Wingdings" \\s 11}{\fldrslt\f1\fs22}} SAP\par
10\super 6\nosupersub  rows {\v draft}\par
{\listtext\pard\plain\f1 \'fc\tab}Backup\par}`,
  );
  assert.match(text, /^☑ VPN ☐ Admin ☒ SAP\n10\^\(6\) rows \(hidden: draft\)\n- ✓ Backup$/);
  assert.deepEqual(warnings, []);
});

test("the same keep their meaning on a slide", async () => {
  const lines = [
    '<a:pPr><a:buFont typeface="Wingdings"/><a:buChar char="þ"/></a:pPr><a:r><a:rPr/><a:t>Backup</a:t></a:r>',
    '<a:r><a:rPr><a:sym typeface="Wingdings"/></a:rPr><a:t>\uf0a8 R&amp;D 10</a:t></a:r><a:r><a:rPr baseline="30000"/><a:t>6</a:t></a:r>',
  ];
  const shape = `<p:sp><p:txBody>${lines.map((line) => `<a:p>${line}</a:p>`).join("")}</p:txBody></p:sp>`;
  const deck = packageOf("ppt/presentation.xml", "presentationml.presentation", {
    "ppt/presentation.xml": root("p:presentation", '<p:sldIdLst><p:sldId id="256" r:id="r0"/></p:sldIdLst>'),
    "ppt/_rels/presentation.xml.rels": relations(["slide", "slides/slide1.xml"]),
    "ppt/slides/slide1.xml": root("p:sld", `<p:cSld><p:spTree>${shape}</p:spTree></p:cSld>`),
  });
  const { text, warnings } = await read("a.pptx", deck);
  assert.deepEqual([text, warnings], ["[Slide 1 of 1]\n- ☑ Backup\n☐ R&D 10^(6)", []]);
});

test("a sheet keeps its currencies, units, struck-out text, merged cells and page header", async () => {
  const numbers = [
    [1234.567, "#,##0.00 [$€-407]", "1234.567 €"],
    [16, '0 "GB"', "16 GB"],
    [1.26, '0.0 "GB"', "1.26 (1.3 GB)"],
    [7, 'General" ms"', "7 ms"],
    [42, '"INC"0000000', "INC0000042"],
    [0, '"Yes";;"No"', "0 (No)"],
    [5, "[$-409]0.0", "5"],
  ];
  const formats = numbers.map(
    ([, code], index) => `<numFmt numFmtId="${164 + index}" formatCode="${code.replaceAll('"', "&quot;")}"/>`,
  );
  const styles = numbers.map((_, index) => `<xf numFmtId="${164 + index}" fontId="0"/>`);
  const cells = numbers.map(
    ([value], index) => `<c r="${"ABCDEFG"[index]}1" s="${index + 2}"><v>${value}</v></c>`,
  );
  const book = packageOf("xl/workbook.xml", "spreadsheetml.sheet", {
    "xl/workbook.xml": `<workbook xmlns="${OOXML}/spreadsheetml/2006/main" ${NAMESPACES}><sheets><sheet name="A" sheetId="1" r:id="r0"/></sheets></workbook>`,
    "xl/_rels/workbook.xml.rels": relations(["worksheet", "worksheets/sheet1.xml"], ["styles", "styles.xml"]),
    "xl/styles.xml": `<styleSheet><numFmts>${formats.join("")}</numFmts><fonts><font/><font><strike/></font></fonts><cellXfs><xf numFmtId="0" fontId="0"/><xf numFmtId="0" fontId="1"/>${styles.join("")}</cellXfs></styleSheet>`,
    "xl/worksheets/sheet1.xml": `<worksheet><sheetData><row r="1">${cells.join("")}</row><row r="2"><c r="A2" s="1" t="str"><v>web01</v></c><c r="B2" t="inlineStr"><is><r><t>web</t></r><r><rPr><strike/></rPr><t>02</t></r></is></c></row></sheetData><mergeCells><mergeCell ref="A2:A4"/></mergeCells><headerFooter><oddHeader>&amp;C&amp;"Arial,Bold"&amp;12Draft</oddHeader><oddFooter>&amp;CPage &amp;P</oddFooter></headerFooter></worksheet>`,
  });
  assert.equal(
    (await read("a.xlsx", book)).text,
    `[Sheet "A"]\n${numbers.map(([, , shown]) => shown)}\n~~web01~~,web~~02~~\n[Merged cells]\nA2:A4\n[Page headers and footers]\nDraft\n`,
  );
});
