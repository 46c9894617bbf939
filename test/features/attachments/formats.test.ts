// Runs the built program. `.ci/installs` names its installed copies in INSTALLED_PROGRAMS, one a line.
import assert from "node:assert/strict";
import { after, before, describe, test } from "node:test";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { createSimulator, listen } from "../../../src/simulator/index.ts";
import { assertWarns, toolCalls } from "../../support/desk.ts";
import {
  emlOf,
  encoded,
  firstHalf,
  hugePixelImage,
  lacksMakers,
  made,
  msgOf,
  OFFICE,
  output,
  zipBomb,
  zipOf,
} from "../../support/documents.ts";
import { tempFolder } from "../../support/files.ts";
import { CLI, cleanEnv, reaching } from "../../support/program.ts";

const LOG = "10:00 INFO início\r\n10:01 ERROR não foi possível gravar\r\n";
const CSV =
  "nome;cidade;preço\r\nJoão Conceição;São Paulo;12 €\r\nA impressora não está a funcionar;Évora;“três”\r\n";
const REPORT = `<meta charset="utf-8"><h1>Relatório</h1><p>The spooler <s>is fine</s> stopped.</p>
<table><tr><td>Host</td><td>Site</td><td>State</td></tr><tr><td>prn-01</td><td></td><td>down</td></tr></table>`;

function makeFiles() {
  const file = made(
    `convert -size 200x100 xc:red shot.png
     printf '<p><img src="data:image/png;base64,%s"></p>' "$(base64 -w0 shot.png)" >scan.html
     cat scan.html >>report.html
     ${OFFICE} --infilter='HTML (StarWriter)' --convert-to docx report.html scan.html
     ${OFFICE} --convert-to pdf report.docx scan.docx
     ${OFFICE} --convert-to doc report.docx
     ${OFFICE} --infilter=CSV:44,34,76 --convert-to xlsx hosts.csv
     qpdf --encrypt secret secret 256 -- report.pdf locked.pdf
     qpdf --encrypt '' secret 256 --print=none -- report.pdf no-print.pdf
     qpdf --empty --pages report.pdf scan.pdf -- --linearize mixed.pdf
     openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=desk -keyout key -out cert
     openssl smime -encrypt -aes256 -subject Secret -in app.log -out locked.eml cert
     gzip -k app.log
     tar czf logs.tar.gz app.log
     truncate -s 400M zeros && gzip -1 zeros
     for kind in png jpg gif webp bmp; do convert -size 2400x1200 xc:blue wide.$kind; done`,
    {
      "report.html": REPORT,
      "hosts.csv": 'Host,Since,Load\n"prn-01, São Paulo",2026-06-17,=1/4\n',
      "app.log": LOG,
    },
  );
  const names =
    `report.pdf report.docx report.doc scan.pdf scan.docx hosts.xlsx locked.pdf no-print.pdf mixed.pdf
    locked.eml app.log.gz logs.tar.gz zeros.gz wide.png wide.jpg wide.gif wide.webp wide.bmp`.split(/\s+/);
  const wideLog = encoded(LOG, "UTF-16");
  const logs = zipOf({ "var/ação.log": wideLog, "report.pdf": file("report.pdf") });
  const bomb = zipBomb();
  // The same bomb, but its directory declares 1,000 bytes.
  const liar = Buffer.from(bomb);
  liar.writeUInt32LE(1000, liar.lastIndexOf("PK\x01\x02") + 24);
  const swollen = made("truncate -s 400M zeros && zip -q -1 -m report.docx zeros", {
    "report.docx": file("report.docx"),
  });
  return {
    ...Object.fromEntries(names.map((name) => [name, file(name)])),
    "powershell.log": wideLog,
    "export.csv": encoded(CSV, "WINDOWS-1252"),
    "logs.zip": logs,
    "locked.zip": zipOf({ "a.log": LOG }, "-P secret"),
    "mail.eml": emlOf("<p>A impressora <b>não</b> imprime.</p>", {
      "logs.zip": logs,
      "a/x.txt": "one",
      "b/x.txt": "two",
    }),
    "mail.msg": msgOf("A impressora não imprime.", "logs.zip", logs),
    "bomb.zip": bomb,
    "liar.zip": liar,
    "bomb.docx": swollen("report.docx"),
    "huge.png": hugePixelImage(),
    "cut.pdf": firstHalf(file("report.pdf")),
    "cut-linearized.pdf": file("mixed.pdf").subarray(0, -600),
    "cut.docx": firstHalf(file("report.docx")),
    "cut.gz": file("app.log.gz").subarray(0, -10),
  };
}

const sim = createSimulator();
const identifier = sim.landmarks.catchUp;
for (const [name, bytes] of Object.entries(lacksMakers ? {} : makeFiles()))
  sim.attach(identifier, { name, contentType: "application/octet-stream", bytes });

for (const [index, program] of (process.env.INSTALLED_PROGRAMS?.trim().split("\n") ?? [CLI]).entries()) {
  describe(`attachments read by program ${index + 1}, with a 512 MB heap`, { skip: lacksMakers }, () => {
    const client = new Client({ name: "test", version: "1" });
    const { ok, fails } = toolCalls(client);
    let instance;
    before(async () => {
      instance = await listen(sim);
      await client.connect(
        new StdioClientTransport({
          command: process.execPath,
          args: ["--max-old-space-size=512", program],
          env: cleanEnv({ ...reaching(sim, instance.url), LOG_LEVEL: "error" }),
          cwd: tempFolder(),
        }),
      );
      await client.listTools();
    });
    after(() => Promise.all([client.close(), instance.close()]));
    const read = (attachment, more = {}) => ok("read_attachment", { identifier, attachment, ...more });
    const textOf = async (attachment, more) => (await read(attachment, more)).data.text;

    test("text in the encodings that Windows writes, and in a gz", async () => {
      assert.equal(await textOf("powershell.log"), LOG);
      assert.equal(await textOf("export.csv"), CSV);
      assert.equal(await textOf("app.log.gz"), LOG);
      assert.equal(await textOf("logs.tar.gz", { member: "app.log" }), LOG);
    });

    test("a PDF is read by page, and a page with no text is named", async () => {
      for (const name of ["report.pdf", "no-print.pdf"])
        assert.match(await textOf(name), /^\[Page 1 of 1]\nRelatório\nThe spooler.*prn-01 down/s);
      assertWarns((await read("mixed.pdf")).data, /may be scanned: 2\./);
      assert.equal((await read("report.pdf", { search: "SPOOLER" })).data.matches, 1);
    });

    test("a docx keeps its table's columns and its struck-out words, and its pictures can be viewed", async () => {
      const text = await textOf("report.docx");
      assert.match(text, /^Relatório\n+The spooler ~~is fine~~ stopped/);
      assert.match(text, /\| Host +\| Site +\| State *\n\| prn-01 +\| +\| down *\n+\(image: .*image1.png\)/);
      assert.equal((await read("report.docx", { member: "image1.png" })).content[1].mimeType, "image/png");
      assertWarns((await read("scan.docx")).data, /may be scanned/);
    });

    test("an xlsx is CSV, with dates and the results of formulas", async () => {
      assert.equal(
        await textOf("hosts.xlsx"),
        '[Sheet "hosts"]\nHost,Since,Load\n"prn-01, São Paulo",2026-06-17,0.25\n',
      );
    });

    test("a zip is listed, and a member is read in its own format", async () => {
      assert.match(await textOf("logs.zip"), /^2 files inside.*"var\/ação.log" \(\d+ bytes\)/s);
      assert.equal(await textOf("logs.zip", { member: "var/ação.log" }), LOG);
      assert.match(await textOf("logs.zip", { member: "Report.PDF" }), /Relatório/);
      await fails(
        "not_found",
        "read_attachment",
        { identifier, attachment: "logs.zip", member: "b" },
        /It has: .*report.pdf/,
      );
    });

    test("a mail gives its headers, its body and the files inside its files", async () => {
      for (const name of ["mail.eml", "mail.msg"]) {
        assert.match(
          await textOf(name),
          /^From: José Lima <jose@example.com>\nTo: .*<desk@example.com>\nSubject: Impressão parada\n\nA impressora não imprime\.\n.*"logs.zip"/s,
        );
        assert.match(await textOf(name, { member: "logs.zip" }), /"logs.zip\/var\/ação.log"/);
        assert.equal(await textOf(name, { member: "logs.zip/var/ação.log" }), LOG);
      }
      assert.equal(await textOf("mail.eml", { member: "(3) x.txt" }), "two");
      assert.match(await textOf("mail.eml", { encoding: "utf-8" }), /MIME-Version: 1.0/);
    });

    test("an image of each format is scaled to 2,000 pixels", async () => {
      for (const kind of ["png", "jpg", "gif", "webp", "bmp"]) {
        const image = Buffer.from((await read(`wide.${kind}`)).content[1].data, "base64");
        const facts = output("convert image -format '%wx%h %[fx:round(r)]%[fx:round(b)]' info:", { image });
        assert.equal(String(facts), "2000x1000 01", kind);
      }
    });

    for (const [attachment, why, member] of [
      ["scan.pdf", "probably scanned"],
      ["locked.pdf", "is encrypted"],
      ["locked.eml", "is encrypted"],
      ["locked.zip", "is encrypted", "a.log"],
      ["report.doc", "Word 97–2003 document"],
      ["bomb.zip", "200 MB once unpacked", "zeros.log"],
      ["bomb.docx", "200 MB once unpacked"],
      ["zeros.gz", "200 MB once unpacked"],
      ["liar.zip", "damaged", "zeros.log"],
      ["huge.png", "50 million pixels"],
      ["cut.pdf", "cut off"],
      ["cut-linearized.pdf", "cut off"],
      ["cut.docx", "cut off"],
      ["cut.gz", "cut off"],
    ])
      test(`${attachment} is refused with the reason and the link`, async () => {
        const pattern = new RegExp(`${why}.*sys_attachment.do\\?sys_id=\\w{32}`);
        await fails("invalid_input", "read_attachment", { identifier, attachment, member }, pattern);
      });
  });
}
