import { unpackTar } from "modern-tar";
import { type Document, memberOf, tally } from "./document.ts";

export async function readTar(bytes: Buffer): Promise<Document> {
  const entries = await unpackTar(bytes, { strict: true });
  const files = entries.filter(({ header }) => header.type === "file");
  const links = entries.filter(({ header }) => header.type === "link" || header.type === "symlink");
  return {
    text: "",
    members: files.map(({ header, data }) =>
      memberOf(header.name.replace(/^\.\//, ""), data ?? Buffer.alloc(0)),
    ),
    missing: tally({ link: links.length }),
  };
}
