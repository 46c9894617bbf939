import { Failure, failedWith, invalid, orFailure } from "../../core/failure.ts";
import type { Attachment, TimeZones } from "../../core/results.ts";
import { fold, listed, quoted } from "../../core/words.ts";
import { attachmentsOf } from "../../records/attachments.ts";
import { parseIdentifier } from "../../records/input/identifier.ts";
import type { Reader } from "../../records/reader.ts";
import { INCIDENT } from "../../records/spec.ts";
import type { Task } from "../../records/tasks.ts";
import { locateTask } from "../../records/tasks.ts";
import type { Content, Wanted } from "./content.ts";
import { Unreadable } from "./limits.ts";
import type { TextPresenter } from "./passage.ts";

export interface AttachmentContent extends Content {
  number?: string;
  attachment: Attachment;
  /** Where a person can open the file. */
  url: string;
  time_zone: TimeZones;
  warnings: string[];
}

function choose(files: Attachment[], wanted: string): Attachment {
  const exact = files.filter(
    (file) => file.sys_id === wanted.trim().toLowerCase() || file.file_name === wanted,
  );
  const matches = exact.length > 0 ? exact : files.filter((file) => fold(file.file_name) === fold(wanted));
  const [only, other] = matches;
  if (only && !other) return only;
  const describe = (file: Attachment) =>
    `${quoted(file.file_name)} (${file.size_bytes} bytes, ${file.created_by}, ${file.created_on} UTC, sys_id ${file.sys_id})`;
  if (other)
    throw new Failure(
      "ambiguous",
      `${matches.length} attachments have that name, newest first: ${listed(matches.map(describe))}. Call again with the sys_id.`,
    );
  throw new Failure(
    "not_found",
    `The record has no readable attachment ${quoted(wanted)}. It has: ${listed(files.map(describe)) || "none"}.`,
  );
}

function assertNotQuarantined(file: Attachment | undefined) {
  if (file?.quarantined)
    throw invalid(
      `${quoted(file.file_name)} was quarantined by ServiceNow's virus scan (its state is "Not available"), so it is not downloaded. Ask its sender for a clean copy, or an administrator to review it.`,
    );
}

/** Most files are an incident's, so other tasks are tried second. */
async function locateOwner(reader: Reader, typed: string): Promise<Task> {
  const { incidents, metadata } = reader;
  try {
    return {
      table: INCIDENT.table,
      row: await incidents.locate(parseIdentifier(typed, metadata.origin), []),
    };
  } catch (error) {
    if (!failedWith(error, "not_found", "invalid_input")) throw error;
    const task = await orFailure(
      (async () => locateTask(reader, parseIdentifier(typed, metadata.origin, "task")))(),
    );
    if (task instanceof Failure)
      throw failedWith(task, "not_found", "invalid_input") || reader.policy.taskTables.length === 0
        ? error
        : task;
    return task;
  }
}

export async function readAttachment(
  reader: Reader,
  given: { identifier: string; attachment: string } & Wanted,
  presenter: TextPresenter,
): Promise<AttachmentContent> {
  const { metadata, lookups, warnings } = reader;
  metadata.prefetch();
  const { table, row } = await locateOwner(reader, given.identifier);
  const attachment = choose(await attachmentsOf(lookups, row, table), given.attachment);
  assertNotQuarantined(attachment);
  const url = `${metadata.origin}/sys_attachment.do?sys_id=${attachment.sys_id}`;
  const download = (start: number, end: number) => lookups.download(attachment, start, end);
  const { readContent } = await import("./content.ts");
  try {
    const content = await readContent(attachment, download, { ...given, warnings, presenter });
    return {
      number: row.values.number,
      attachment,
      url,
      ...content,
      time_zone: await metadata.timeZones(),
      warnings: warnings.messages,
    };
  } catch (error) {
    // A file that was still waiting for its scan is scanned when it is asked for, and may be blocked only then.
    if (failedWith(error, "unexpected_response", "forbidden", "not_found")) {
      const files = await orFailure(attachmentsOf(lookups, row, table));
      if (!(files instanceof Failure))
        assertNotQuarantined(files.find(({ sys_id }) => sys_id === attachment.sys_id));
    }
    if (!(error instanceof Unreadable)) throw error;
    const { file_name, content_type, size_bytes } = attachment;
    const file = `${quoted(file_name)} (${content_type}, ${size_bytes} bytes)`;
    throw invalid(
      `${given.member ? `${quoted(given.member)} in ` : ""}${file} ${error.message}. A person can open it at ${url}`,
    );
  }
}
