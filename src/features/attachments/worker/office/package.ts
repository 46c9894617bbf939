// The zip that a docx, xlsx or pptx is. Libraries do the parsing; this finds the parts that they pass over.
import { posix } from "node:path";
import { decodeXML } from "entities";
import { zipSync } from "fflate";
import { LIMITS, tooLargeUnpacked } from "../../limits.ts";
import { type Document, type Member, tally } from "../document.ts";

export const attribute = (tag: string, name: string) => {
  const value = new RegExp(`\\s${name}=(?:"([^"]*)"|'([^']*)')`).exec(tag);
  return value ? decodeXML(value[1] ?? value[2] ?? "") : undefined;
};

/** The elements of one name, whole. They must not lie inside each other. */
export const elementsOf = (name: string) => new RegExp(`<${name}(?:\\s[^>]*)?(?<!/)>.*?</${name}>`, "gs");

/** Office writes a shape a second time for older programs. */
export const withoutFallbacks = (xml: string) => xml.replace(elementsOf("mc:Fallback"), "");

export const runsOf = (xml: string) =>
  [...xml.matchAll(/<(?:[wa]:t|p:text)(?:\s[^>]*)?(?<!\/)>([^<]*)/g)].map(([, text = ""]) => decodeXML(text));

export const paragraphsOf = (xml: string) =>
  withoutFallbacks(xml)
    .replace(/<[wa]:(tab|br)\/>/g, "<w:t> </w:t>")
    .split(/<\/(?:[wa]:p|p:cm)>/)
    .map((paragraph) => runsOf(paragraph).join("").trim())
    .filter(Boolean);

/** About how many bytes of XML make one byte of text. */
const XML_PER_TEXT_BYTE = 8;

/** Reads ever more of a long file's XML, until that gives half of `textBytes`, which is more than the page needs. */
export function readEnough<T extends Document>(textBytes: number, readStart: (xmlBytes: number) => T): T {
  for (let xmlBytes = textBytes * XML_PER_TEXT_BYTE; ; xmlBytes *= 4) {
    const start = readStart(xmlBytes);
    if (!start.isPartial || Buffer.byteLength(start.text) >= textBytes / 2) return start;
  }
}

/** Pictures and embedded files. They are members, so they are unpacked only when asked for. */
const isFile = ({ name }: Member) => /\/(media|embeddings)\//.test(name) && !name.endsWith(".rels");

export class Package {
  private constructor(
    private readonly entries: Member[],
    private readonly parts: Map<string, Buffer>,
  ) {}

  /** The libraries unpack with no limit, so they are given only what was unpacked here. */
  static async open(entries: Member[]): Promise<Package> {
    if (entries.reduce((sum, { size }) => sum + size, 0) > LIMITS.unpackedBytes) throw tooLargeUnpacked();
    const parts = new Map<string, Buffer>();
    // A byte stands in for each file, so that a library still tells where the file belongs.
    for (const entry of entries) parts.set(entry.name, isFile(entry) ? Buffer.alloc(1) : await entry.read());
    return new Package(entries, parts);
  }

  names(pattern: RegExp): string[] {
    return [...this.parts.keys()].filter((name) => pattern.test(name));
  }

  bytes(name: string): Buffer {
    return this.parts.get(name) ?? Buffer.alloc(0);
  }

  xml(name: string): string {
    return this.bytes(name).toString();
  }

  /** The parts that a part refers to. The package's own are those of "". */
  related(name: string) {
    const folder = posix.dirname(name);
    const tags = this.xml(posix.join(folder, "_rels", `${posix.basename(name)}.rels`)).match(
      /<(\w+:)?Relationship\s[^>]*>/g,
    );
    return (tags ?? []).map((tag) => ({
      id: attribute(tag, "Id"),
      type: posix.basename(attribute(tag, "Type") ?? ""),
      target: attribute(tag, "Target") ?? "",
      name: posix.resolve("/", folder, attribute(tag, "Target") ?? "").slice(1),
    }));
  }

  relatedXml(name: string, type: RegExp): string[] {
    return this.related(name).flatMap((part) => (type.test(part.type) ? [this.xml(part.name)] : []));
  }

  /** The package with some parts replaced, and not compressed. */
  zipped(replaced: Record<string, string>): Uint8Array {
    const changes = Object.entries(replaced).map(([name, xml]) => [name, Buffer.from(xml)]);
    return zipSync(Object.fromEntries([...this.parts, ...changes]), { level: 0 });
  }

  /** Embedded files, pictures and the named parts, each by its bare name. */
  members(named: string[] = []): Member[] {
    return this.entries
      .filter((entry) => isFile(entry) || named.includes(entry.name))
      .map((entry) => ({ ...entry, name: posix.basename(entry.name) }));
  }

  embeddedCount(): number {
    return this.names(/\/embeddings\/[^/]+$/).length;
  }

  /** What no reader shows. */
  missing(): string[] {
    const count = (pattern: RegExp) => this.names(pattern).length;
    return tally({
      chart: count(/\/charts\/chart(Ex)?\w*\.xml$/),
      diagram: count(/\/diagrams\/data\d*\.xml$/),
      "ActiveX control": count(/\/activeX\/[^/]+\.xml$/),
      "ink drawing": count(/\/ink\/[^/]+\.xml$/),
      "macro project": count(/\/vbaProject\.bin$/),
    });
  }
}
