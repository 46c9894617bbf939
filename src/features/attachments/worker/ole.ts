import CFB from "cfb";
import { unreadFormat } from "../format.ts";
import { damaged, encrypted } from "../limits.ts";
import { type Document, type Member, memberOf, type ReadOptions } from "./document.ts";

const NAMED_BY_STREAM = {
  WordDocument: "a Word 97–2003 document (doc)",
  Workbook: "an Excel 97–2003 workbook (xls)",
  Book: "an Excel 95 workbook (xls)",
  "PowerPoint Document": "a PowerPoint 97–2003 presentation (ppt)",
  VisioDocument: "a Visio drawing (vsd)",
};

/** A file dragged into a document: 6 bytes, its name and path, 4 bytes, and then a second path and the file, each after its length. */
function packagedFile(stream: Buffer): Member {
  const nameEnd = stream.indexOf(0, 6);
  const secondPathAt = stream.indexOf(0, nameEnd + 1) + 5;
  const sizeAt = secondPathAt + 4 + stream.readUInt32LE(secondPathAt);
  const end = sizeAt + 4 + stream.readUInt32LE(sizeAt);
  if (end > stream.length) throw damaged();
  return memberOf(stream.toString("latin1", 6, nameEnd), stream.subarray(sizeAt + 4, end));
}

/** An OLE compound file may be an Outlook mail, the wrapper of an embedded file, or an old or encrypted Office document. */
export async function readOle(bytes: Buffer, options: ReadOptions): Promise<Document | Member> {
  const container = CFB.parse(bytes);
  const stream = (name: string) => CFB.find(container, `/${name}`)?.content;
  if (stream("__properties_version1.0")) return (await import("./msg.ts")).readMsg(bytes, options);
  if (stream("EncryptedPackage")) throw encrypted();
  const named = Object.entries(NAMED_BY_STREAM).find(([name]) => stream(name));
  if (named) throw unreadFormat(named[1]);
  const packaged = stream("\x01Ole10Native");
  if (packaged) return packagedFile(Buffer.from(packaged));
  const contents = stream("CONTENTS") ?? stream("Package");
  if (contents) return memberOf("contents", Buffer.from(contents));
  throw unreadFormat("an OLE compound file");
}
