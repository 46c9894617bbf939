// anydoc parses docx, pptx and RTF. Its own Markdown would put backslashes into paths, so its model is printed here.
import { posix } from "node:path";
import {
  type Asset,
  type Block,
  type Format,
  type Inline,
  initSync,
  type List,
  type Table,
  toDocument,
} from "@firecrawl/anydoc-wasm";
import wasm from "@firecrawl/anydoc-wasm/anydoc_wasm_bg.wasm";
import { roman } from "../../../../core/roman.ts";
import { encrypted, pastLimit } from "../../limits.ts";
import { tickBox } from "../document.ts";
import { wasmBytes } from "../wasm.ts";
import { runsOf, withoutFallbacks } from "./package.ts";

initSync({ module: wasmBytes(wasm) });

/** The text of a list item that is there only to be counted, and is not printed. */
export const UNSEEN_ITEM = "\u{10fff0}";

/** Word goes on from z with aa, bb. */
const alphabetic = (number: number) =>
  number > 0 && number < 1000
    ? String.fromCharCode(97 + ((number - 1) % 26)).repeat(Math.ceil(number / 26))
    : String(number);

function markerOf({ marker, start }: List, index: number): string {
  if (marker === "bullet") return "-";
  const print = marker === "decimal" ? String : marker.endsWith("Roman") ? roman : alphabetic;
  return `${marker.startsWith("upper") ? print(start + index).toUpperCase() : print(start + index)}.`;
}

export const assetName = ({ originPart }: Asset) => posix.basename(originPart);

class Printer {
  constructor(private readonly assets: Asset[]) {}

  #inline(inline: Inline): string {
    const { kind, text = "", content = [], target, source, alt } = inline;
    if (kind === "lineBreak") return "\n";
    if (kind === "checkbox") return `${tickBox(inline.checked === true)} `;
    if (kind === "noteRef") return `[${inline.noteId}]`;
    if (kind === "image") {
      const asset = this.assets[source?.assetId ?? -1];
      if (asset?.originPart.includes("/embeddings/")) return `(embedded file: ${assetName(asset)})`;
      return `(image: ${[alt, asset ? assetName(asset) : source?.url].filter(Boolean).join(", ") || "no description"})`;
    }
    if (kind !== "link") return inline.style?.strike && text.trim() ? `~~${text}~~` : text;
    const label = this.#inlines(content);
    const address = target?.kind === "anchor" ? "" : target?.value.replace(/^(mailto|tel):/, "");
    return address && address !== label.trim() ? `${label} (${address})` : label;
  }

  #inlines(inlines: Inline[]): string {
    return inlines
      .map((inline) => this.#inline(inline))
      .reduce((line, next, index) => {
        const continuesStrike =
          inlines[index - 1]?.style?.strike && line.endsWith("~~") && next.startsWith("~~");
        return continuesStrike ? line.slice(0, -2) + next.slice(2) : line + next;
      }, "");
  }

  #list(list: List): string {
    return list.items
      .map(({ blocks, markerLabel }, index) => {
        const text = this.blocks(blocks).replaceAll("\n", "\n  ");
        if (text.startsWith(UNSEEN_ITEM)) return text.slice(UNSEEN_ITEM.length + 1);
        // An item that only holds a deeper list has no number of its own.
        return blocks[0]?.kind === "list" ? `  ${text}` : `${markerLabel ?? markerOf(list, index)} ${text}`;
      })
      .filter(Boolean)
      .join("\n");
  }

  #table({ grid }: Table): string {
    const cellText = (blocks: Block[] = []) => this.blocks(blocks).replace(/\n+/g, " ");
    return grid
      .map((row) =>
        row
          .map(({ cell }) => `| ${cellText(cell?.blocks)}`)
          .join(" ")
          .trimEnd(),
      )
      .join("\n");
  }

  #block({ list, table, blocks, content, text = "" }: Block): string {
    if (list) return this.#list(list);
    if (table) return this.#table(table);
    if (blocks) return this.blocks(blocks).replace(/^/gm, "> ");
    return content ? this.#inlines(content) : text;
  }

  blocks(blocks: Block[]): string {
    return blocks
      .map((block) => this.#block(block))
      .filter(Boolean)
      .join("\n");
  }
}

export function convert(
  bytes: Uint8Array,
  format: Format,
  { omitsNotes = false } = {},
): { text: string; assets: Asset[] } {
  try {
    const { blocks, notes, assets } = toDocument(bytes, format);
    const printer = new Printer(assets);
    const footnotes = notes.map((note) => `[${note.id}] ${printer.blocks(note.blocks)}`);
    return { text: [printer.blocks(blocks), ...(omitsNotes ? [] : footnotes)].join("\n"), assets };
  } catch (error) {
    const { code } = error as { code?: string };
    if (code === "resourceLimit") throw pastLimit("the reader, on the size and depth of a document");
    throw code === "encrypted" ? encrypted() : error;
  }
}

/** anydoc skips what it does not understand and says nothing, so its text is checked against the file's own. */
export function droppedText(xml: string, text: string): string[] {
  const bare = (some: string) => some.replace(/[^\p{L}\p{N}]+/gu, "");
  const shown = bare(text);
  let position = 0;
  for (const run of runsOf(withoutFallbacks(xml)).map(bare)) {
    const ahead = shown.indexOf(run, position);
    position = ahead < 0 ? shown.indexOf(run) : ahead;
    if (position < 0) return ["some text in a layout that cannot be read"];
  }
  return [];
}
