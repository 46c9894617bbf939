import { openTable } from "../access.ts";
import { attachFile, fileChunks } from "../database/attachments.ts";
import { Refusal } from "../refusal.ts";
import type { Row } from "../table.ts";
import { type Answer, type Call, result } from "./call.ts";
import { listRows, readableRow } from "./table-read.ts";
import { checkMayUpdate } from "./table-write.ts";

const DEFAULT_LIMIT = 1_000;

function metadata(call: Call, row: Row): Row {
  return {
    ...openTable(call, "sys_attachment").snapshot(row),
    download_link: `${call.url.origin}/api/now/attachment/${row.sys_id}/file`,
  };
}

export function listAttachments(call: Call): Answer {
  return listRows(call, openTable(call, "sys_attachment"), (row) => metadata(call, row), DEFAULT_LIMIT);
}

export function attachmentMetadata(call: Call, sysId: string): Answer {
  return result(metadata(call, readableRow(call, openTable(call, "sys_attachment"), sysId)));
}

/** Always the whole file: a Range header is ignored. */
export function downloadAttachment(call: Call, sysId: string): Answer {
  const row = readableRow(call, openTable(call, "sys_attachment"), sysId);
  return {
    status: 200,
    headers: {
      "Content-Type": row.content_type ?? "",
      "Content-Disposition": `attachment;filename*=UTF-8''${encodeURIComponent(row.file_name ?? "")}`,
    },
    body: fileChunks(call.instance, sysId),
  };
}

export function uploadAttachment(call: Call): Answer {
  const { table_name, table_sys_id, file_name } = call.params;
  const contentType = call.headers["content-type"];
  if (!table_name || !table_sys_id || !file_name || !contentType) {
    throw new Refusal(400, "Missing table_name, table_sys_id, file_name or Content-Type");
  }
  openTable(call, "sys_attachment");
  const table = openTable(call, table_name);
  checkMayUpdate(call, table, readableRow(call, table, table_sys_id));
  const file = { name: file_name, contentType, bytes: call.bytes };
  const row = attachFile(call.instance, table_sys_id, file, {
    table_name,
    sys_created_by: call.account.credentials.username,
  });
  return result(metadata(call, row), 201, {
    Location: `${call.url.origin}/api/now/attachment/${row.sys_id}`,
  });
}
