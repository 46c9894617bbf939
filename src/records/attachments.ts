import type { Attachment } from "../core/results.ts";
import type { Row } from "../servicenow/row.ts";
import type { Lookups } from "./lookups.ts";

export const toAttachment = ({ id, values }: Row): Attachment => ({
  sys_id: id,
  file_name: values.file_name ?? "",
  content_type: values.content_type ?? "",
  size_bytes: Number(values.size_bytes),
  created_on: values.sys_created_on ?? "",
  created_by: values.sys_created_by ?? "",
  ...(values.state === "not_available" && { quarantined: true }),
});

export const attachmentsOf = async (lookups: Lookups, task: Row, table?: string) =>
  (await lookups.attachments(task, table)).map(toAttachment);
