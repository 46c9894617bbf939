// Files for attachment tests, each written by a program that people really use.
import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { findProgram, tempFolder, unless } from "./files.ts";

const MAKERS = ["soffice", "qpdf", "mogrify", "zip", "gzip", "gsf", "iconv", "python3", "openssl"];
const missing = MAKERS.filter((name) => !findProgram(name));
export const lacksMakers = unless(missing.length === 0, missing.join(", "));

/** Runs a shell script in a new folder that holds `inputs`, and returns a reader of what it left there. */
export function made(script, inputs = {}) {
  const cwd = tempFolder();
  for (const [name, content] of Object.entries(inputs)) {
    mkdirSync(dirname(join(cwd, name)), { recursive: true });
    writeFileSync(join(cwd, name), content);
  }
  execFileSync("bash", ["-euo", "pipefail", "-c", script], { cwd, stdio: "pipe" });
  return (name) => readFileSync(join(cwd, name));
}

export const output = (command, inputs = {}) => made(`(${command}) >.out`, inputs)(".out");

/** A profile of its own lets LibreOffice run beside another copy. */
export const OFFICE = `soffice --headless -env:UserInstallation=${pathToFileURL(tempFolder())}`;

export const encoded = (text, encoding) => output(`iconv -f UTF-8 -t ${encoding} text`, { text });

export const zipOf = (files, flags = "") => made(`zip -qr ${flags} .zip *`, files)(".zip");

const COMPOSE = `
import os, sys
from email.message import EmailMessage
mail = EmailMessage()
mail["From"], mail["To"], mail["Subject"] = "José Lima <jose@example.com>", "desk@example.com", "Impressão parada"
mail.set_content(open("body").read(), subtype="html", charset="windows-1252", cte="quoted-printable")
for name in sys.argv[1:]:
    mail.add_attachment(open(name, "rb").read(), "application", "octet-stream", filename=os.path.basename(name))
sys.stdout.buffer.write(bytes(mail))`;

export const emlOf = (body, files = {}) =>
  output(`python3 -X utf8 compose ${Object.keys(files).join(" ")}`, { compose: COMPOSE, body, ...files });

/** Only Outlook writes msg. Here libgsf writes the container, around streams that are laid out by [MS-OXMSG]. */
export function msgOf(body, fileName, file, more = {}) {
  const text = (tag, value, folder = "") => [
    `${folder}__substg1.0_${tag}001F`,
    Buffer.from(value, "utf16le"),
  ];
  const [recipient, attachment] = ["__recip_version1.0_#00000000/", "__attach_version1.0_#00000000/"];
  const streams = Object.fromEntries([
    ["__properties_version1.0", Buffer.alloc(32)],
    text("001A", "IPM.Note"),
    text("0037", "Impressão parada"),
    text("0C1A", "José Lima"),
    text("0C1F", "jose@example.com"),
    text("1000", body),
    [`${recipient}__properties_version1.0`, Buffer.alloc(8)],
    text("3001", "Desk", recipient),
    text("3003", "desk@example.com", recipient),
    [`${attachment}__properties_version1.0`, Buffer.alloc(8)],
    text("3707", fileName, attachment),
    [`${attachment}__substg1.0_37010102`, file],
  ]);
  const all = Object.entries({ ...streams, ...more }).filter(([, content]) => content !== undefined);
  return oleOf(Object.fromEntries(all));
}

export const oleOf = (streams) => made("gsf createole .ole *", streams)(".ole");

/** A PDF of these objects, numbered from 1, the catalog first. */
export function pdfOf(objects) {
  let body = "%PDF-1.7\n";
  const places = objects.map((object, index) => {
    const place = `${String(body.length).padStart(10, "0")} 00000 n \n`;
    body += `${index + 1} 0 obj\n${object}\nendobj\n`;
    return place;
  });
  const size = objects.length + 1;
  const table = `xref\n0 ${size}\n0000000000 65535 f \n${places.join("")}`;
  return Buffer.from(
    `${body}${table}trailer<</Size ${size}/Root 1 0 R>>\nstartxref\n${body.length}\n%%EOF\n`,
    "latin1",
  );
}

export const pdfStream = (content) => `<</Length ${content.length}>>stream\n${content}\nendstream`;

/** Each page has 40 lines, such as "Page 7, line 3: …". */
export function longPdf(pageCount) {
  const numbers = Array.from({ length: pageCount }, (_, index) => index + 1);
  const lines = (page) =>
    Array.from(
      { length: 40 },
      (_, line) => `(Page ${page}, line ${line}: the route was saved and the stop confirmed)'`,
    );
  return pdfOf([
    "<</Type/Catalog/Pages 2 0 R>>",
    `<</Type/Pages/Count ${pageCount}/MediaBox[0 0 612 792]/Resources<</Font<</F 3 0 R>>>>/Kids[${numbers.map((page) => `${2 + page * 2} 0 R`).join(" ")}]>>`,
    "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>",
    ...numbers.flatMap((page) => [
      `<</Type/Page/Parent 2 0 R/Contents ${3 + page * 2} 0 R>>`,
      pdfStream(`BT/F 10 Tf 14 TL 50 750 Td ${lines(page).join(" ")} ET`),
    ]),
  ]);
}

/** 400 MB of zeros, in 400 KB. */
export function zipBomb() {
  return made("truncate -s 400M zeros.log && zip -q bomb.zip zeros.log && rm zeros.log")("bomb.zip");
}

/** A valid black PNG of 30,000 × 30,000, which ImageMagick's own limits would not let it write. */
export const hugePixelImage = () =>
  output("python3 draw", {
    draw: `
import struct, sys, zlib
side = 30000
chunk = lambda kind, data: struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))
header = chunk(b"IHDR", struct.pack(">IIBBBBB", side, side, 1, 0, 0, 0, 0))
pixels = chunk(b"IDAT", zlib.compress(bytes((side // 8 + 1) * side)))
sys.stdout.buffer.write(b"\\x89PNG\\r\\n\\x1a\\n" + header + pixels + chunk(b"IEND", b""))`,
  });

export const firstHalf = (bytes) => bytes.subarray(0, bytes.length >> 1);
