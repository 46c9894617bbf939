import * as z from "zod";
import { addAttachment } from "../features/attachments/upload.ts";
import { inQuotes, label, lines, warningLines } from "../output/quoting.ts";
import { COUNT, FLAG, OBJECT, output, TEXT, TEXTS } from "./outputs.ts";
import { dryRun, fileText, incident, includeClosed, name, path } from "./parameters.ts";
import { approvalLine } from "./text/write.ts";
import { defineTool } from "./tool.ts";

/** 3 MB of file, which still fits in a request to the team server. */
const MAX_BASE64 = 4_000_000;

export const addAttachmentTool = defineTool({
  name: "add_attachment",
  title: "Attach a file",
  effect: "add",
  description: "Attach a file to an incident; the caller can see it.",
  input: {
    identifier: incident,
    file_name: name().describe("With its extension"),
    text: fileText().optional().describe("The content"),
    base64: z.string().max(MAX_BASE64).optional().describe("Or binary content"),
    path: path().optional().describe("Or a file in the server's upload folder"),
    include_closed: includeClosed,
    dry_run: dryRun,
  },
  unlisted: ["include_closed"],
  output: output(
    { number: TEXT, file_name: TEXT, size_bytes: COUNT, warnings: TEXTS },
    { attachment: OBJECT, _dry_run: FLAG, _replayed: FLAG },
  ),
  run: (given, call) => addAttachment(call, given),
  render({ number, file_name, size_bytes, attachment, _replayed, _needs_approval, url, warnings }) {
    const file = `${inQuotes(attachment?.file_name ?? file_name)} (${size_bytes} bytes) to ${label(number)}`;
    const done = _replayed
      ? `Already done: an earlier call attached ${file}. Nothing was written now.`
      : `Attached ${file}.`;
    return lines(
      attachment ? done : `Dry run, nothing was written. Would attach ${file}.`,
      warningLines(warnings),
      approvalLine({ _needs_approval }),
      `The caller can see it. ${url}`,
    );
  },
});
