import * as z from "zod";
import { counted } from "../core/words.ts";
import type { Content } from "../features/attachments/content.ts";
import { readAttachment } from "../features/attachments/read.ts";
import { fileTextPresenter } from "../output/file-text.ts";
import { blockQuote, lines, warningLines } from "../output/quoting.ts";
import { zoneLine } from "../output/values.ts";
import { COUNT, COUNT_OR_NULL, OBJECT, output, TEXT, TEXTS } from "./outputs.ts";
import { incident, name, path } from "./parameters.ts";
import { attachmentText } from "./text/incident.ts";
import { defineTool } from "./tool.ts";

/** A search that could not read everything gives no count of zero. */
function matchCount({ matches, searched_all }: Content): string {
  if (searched_all === false && !matches)
    return " were searched only in part, and a match may lie in what the warnings name";
  if (matches === undefined) return "";
  return ` have ${searched_all === false ? "at least " : ""}${counted(matches, "matching line")}${matches > 0 ? ", each line led by its offset" : ""}`;
}

export const readAttachmentTool = defineTool({
  name: "read_attachment",
  title: "Read an attachment",
  effect: "read",
  description:
    "Read text, PDF, Office, mail or archives in pages, or view an image. get_incident with include `attachments` lists them.",
  input: {
    identifier: incident,
    attachment: name().describe("File name or sys_id"),
    offset: z.int().optional().describe("Byte to start at; negative counts from the end"),
    search: name().optional().describe("Only lines with this text"),
    member: path().optional().describe("File inside a zip or mail"),
    part: z.int().min(0).optional().describe("Of a tall image"),
    encoding: name().optional().describe("If text is garbled, e.g. cp850"),
  },
  output: output(
    { attachment: OBJECT, warnings: TEXTS },
    {
      text: TEXT,
      offset: COUNT,
      next_offset: COUNT_OR_NULL,
      matches: COUNT,
      part: COUNT,
      parts: COUNT,
      url: TEXT,
    },
  ),
  run: (given, call, output) => readAttachment(call, given, fileTextPresenter(output)),
  render: (
    { attachment, text, offset, next_offset, matches, searched_all, part = 1, parts, url, warnings },
    view,
  ) =>
    lines(
      `${attachmentText(view, attachment)}. ${zoneLine(view)}`,
      warningLines(warnings),
      warnings.length > 0 && `A person can open the file at ${url}`,
      parts && `Part ${part} of ${parts}${part < parts ? `; for more, part ${part + 1}` : ""}.`,
      text !== undefined &&
        `Bytes ${offset} to ${next_offset ?? "the end"}${matchCount({ matches, searched_all })}${next_offset ? `; for more, offset ${next_offset}` : ""}${!text && (matches === 0 || searched_all === false) ? "." : `:\n${blockQuote(text)}`}`,
    ),
});
