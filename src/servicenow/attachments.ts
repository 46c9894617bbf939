import type { Api, Written } from "./api.ts";
import { outcomeUnknown } from "./connection.ts";
import { allOf, printQuery, sorted, where } from "./query/query.ts";
import { isObject, type Row, toRow, unexpected } from "./row.ts";
import type { ReplyHeaders } from "./send.ts";

const MAX_LISTED = 1000;

/** Newest first. */
export async function listAttachments(api: Api, table: string, taskId: string): Promise<Row[]> {
  const query = sorted(
    allOf(where("table_name", "=", table), where("table_sys_id", "=", taskId)),
    "-sys_created_on",
  );
  const { result } = await api.request({
    path: "/api/now/attachment",
    params: { sysparm_query: printQuery(query), sysparm_limit: MAX_LISTED },
  });
  if (!Array.isArray(result)) throw unexpected("something other than a list came back");
  const rows = result.map(toRow);
  if (rows.some(({ values }) => values.table_sys_id !== taskId))
    throw unexpected("another record's attachments came back");
  return rows;
}

/** Bytes `start` to `end` of a file. The API has no ranges, so earlier bytes stream past and later ones are not fetched. */
export async function downloadSlice(
  api: Api,
  file: { sys_id: string; size_bytes: number; content_type: string },
  start: number,
  end: number,
): Promise<Buffer> {
  const download = async (body: AsyncIterable<Uint8Array>, headers: ReplyHeaders) => {
    const isPage = /html/i.test(headers.get("content-type") ?? "") && !/html/i.test(file.content_type);
    const kept = Buffer.alloc(end - start);
    let position = 0;
    for await (const chunk of body) {
      if (isPage) throw unexpected("a web page came back in place of the file");
      if (position + chunk.length > start)
        kept.set(
          chunk.subarray(Math.max(0, start - position), end - position),
          Math.max(0, position - start),
        );
      position += chunk.length;
      if (position > end) break;
    }
    const isAsListed = position > end ? position <= file.size_bytes : position === file.size_bytes;
    if (!isAsListed) throw unexpected(`the download is not the ${file.size_bytes} bytes that the file has`);
    return kept;
  };
  return (await api.request({ path: `/api/now/attachment/${file.sys_id}/file`, download })).result as Buffer;
}

/** One POST. */
export async function uploadAttachment(
  api: Api,
  table: string,
  recordId: string,
  file: { name: string; contentType: string; content: Uint8Array },
): Promise<Written> {
  const { result, headers } = await api.request({
    method: "POST",
    path: "/api/now/attachment/file",
    params: { table_name: table, table_sys_id: recordId, file_name: file.name },
    body: file,
  });
  const row = toRow(isObject(result) ? result : {});
  if (!row.id || row.values.table_sys_id !== recordId)
    throw outcomeUnknown(unexpected("no attachment of this record came back"));
  return { row, transactionId: headers.get("x-transaction-id") ?? undefined };
}
