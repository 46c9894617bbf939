import { unreadFormat } from "../../format.ts";
import type { Document, Member, ReadOptions } from "../document.ts";
import { Package } from "./package.ts";

/** Undefined for a package that is no Office document, such as a NuGet package. */
export async function readOffice(entries: Member[], options: ReadOptions): Promise<Document | undefined> {
  const parts = await Package.open(entries);
  const main =
    parts.related("").find(({ type }) => /^(officeDocument|document|fixedrepresentation)$/.test(type))
      ?.name ?? "";
  if (main.endsWith(".bin")) throw unreadFormat("a binary Excel workbook (xlsb)");
  if (main.endsWith(".fdseq")) throw unreadFormat("an XPS document");
  if (main.startsWith("visio/")) throw unreadFormat("a Visio drawing (vsdx)");
  if (main.startsWith("word/")) return (await import("./docx.ts")).readDocx(parts, main, options);
  if (main.startsWith("ppt/")) return (await import("./pptx.ts")).readPptx(parts, main);
  if (main.startsWith("xl/")) return (await import("./xlsx.ts")).readXlsx(parts, main, options);
  return undefined;
}
