import { isUtf8 } from "node:buffer";
import { createHash } from "node:crypto";
import { invalid } from "../../core/failure.ts";
import { abridged } from "../../core/words.ts";
import { toAttachment } from "../../records/attachments.ts";
import { parseIdentifier } from "../../records/input/identifier.ts";
import { recordUrl } from "../../servicenow/links.ts";
import type { Row } from "../../servicenow/row.ts";
import { INCIDENTS } from "../../tables/incident/table.ts";
import { closedBlockers } from "../../tables/losses.ts";
import type { Table } from "../../tables/table.ts";
import { blockedBy } from "../../writes/blocked.ts";
import { UPLOAD_FIELDS, type Upload } from "../../writes/kinds/upload.ts";
import { assertNoMarker } from "../../writes/plan/normalise.ts";
import type { Call } from "../call.ts";
import { presentDryRun } from "../incidents/present-write.ts";
import type { ConsentArguments } from "../incidents/top-level.ts";
import { consentsOf } from "../incidents/top-level.ts";
import { bytesOfBase64, bytesOfText, contentTypeOf } from "./upload-content.ts";
import { readUpload } from "./upload-source.ts";

const MAX_NAME = 100;
const PREVIEW = 2000;

export interface UploadArguments extends ConsentArguments {
  identifier: string;
  file_name: string;
  text?: string;
  base64?: string;
  path?: string;
  dry_run?: boolean;
}

/** What the person who approves sees. Text is shown even if it came as base64. */
function previewOf(content: Buffer): string {
  if (!isUtf8(content)) return "Binary content, NOT SHOWN";
  const text = JSON.stringify(content.toString()).slice(1, -1);
  const rest = text.length > PREVIEW ? ` and ${text.length - PREVIEW} more characters, NOT SHOWN` : "";
  return `"${abridged(text, PREVIEW)}"${rest}`;
}

async function fileOf(
  uploadDir: string | undefined,
  { file_name, text, base64, path }: UploadArguments,
): Promise<Upload> {
  const name = file_name.trim();
  if (name.length > MAX_NAME || /[\\/\p{C}]/u.test(name))
    throw invalid(
      `\`file_name\` is a plain name of at most ${MAX_NAME} characters, with no folder or control character.`,
    );
  // An empty argument counts as omitted, so with none of the three the file is empty.
  if ([text, base64, path].filter((source) => source !== undefined).length > 1)
    throw invalid("Give exactly one of `text`, `base64` and `path`.");
  let content: Buffer;
  if (path !== undefined) content = await readUpload(uploadDir, path);
  else content = base64 === undefined ? bytesOfText(name, text ?? "") : bytesOfBase64(base64);
  if (content.length === 0)
    throw invalid("The file is empty. Give its content in one of `text`, `base64` and `path`.");
  if (path === undefined && isUtf8(content)) assertNoMarker(name, content.toString());
  const contentType = await contentTypeOf(name, content, text !== undefined);
  const sha256 = createHash("sha256").update(content).digest("hex");
  const description = path === undefined ? previewOf(content) : `From ${JSON.stringify(path)}`;
  return { name, contentType, content, sha256, description };
}

/** The record that gets the file, and the rules of its class. */
type Locate = (call: Call, typed: string) => Promise<{ table: Table; row: Row }>;

const locateIncident: Locate = async ({ incidents, metadata }, typed) => ({
  table: INCIDENTS,
  row: await incidents.locate(parseIdentifier(typed, metadata.origin), ["state", "active"]),
});

export async function addAttachment(call: Call, given: UploadArguments, locate = locateIncident) {
  const { metadata, policy, warnings, settings, writer } = call;
  policy.assertWritable(UPLOAD_FIELDS);
  const file = await fileOf(settings.UPLOAD_DIR, given);
  metadata.prefetch();
  const { table, row } = await locate(call, given.identifier);
  const blockers = closedBlockers(call, table, row, consentsOf(given));
  const result = await writer.runOne(blockedBy(writer.upload(table, row, file), blockers), given.dry_run);
  return {
    number: row.values.number ?? "",
    file_name: file.name,
    size_bytes: file.content.length,
    attachment: result.status === "previewed" ? undefined : toAttachment(result.row),
    _replayed: result.status === "replayed" || undefined,
    ...presentDryRun(result.dryRun),
    url: recordUrl(metadata.origin, table.spec.table, row.id),
    warnings: warnings.messages,
  };
}
