import { isUtf8 } from "node:buffer";
import { Failure } from "../../core/failure.ts";
import { quoted } from "../../core/words.ts";
import { uploadAttachment } from "../../servicenow/attachments.ts";
import type { Row } from "../../servicenow/row.ts";
import { SEEN_BY_CALLER } from "../../tables/audience.ts";
import { plainEffects } from "../../tables/plain-table.ts";
import type { Table } from "../../tables/table.ts";
import type { WriteContext } from "../context.ts";
import { withOwnWarnings } from "../context.ts";
import { checkEarlierTry, isRepeatOf, restingOnEntry, sendOnce } from "../idempotency/exactly-once.ts";
import type { Prepared, Sent, Write } from "../write.ts";

/** What an upload is called in the policy and the audit log. */
export const UPLOAD_FIELDS = ["attachment"];

export interface Upload {
  name: string;
  contentType: string;
  content: Buffer;
  sha256: string;
  /** Says what the content is, to the person who approves it. */
  description: string;
}

/** Of a file that is not UTF-8, the long runs that read as text. Leaving out zero bytes makes Latin UTF-16 such a run. */
function wordsIn(content: Buffer): string {
  if (isUtf8(content)) return content.toString();
  const runs = content
    .toString("latin1")
    .replaceAll("\0", "")
    .match(/[\s -~]{24,4000}/g);
  return runs?.join("") ?? "";
}

async function prepareUpload(
  context: WriteContext,
  table: Table,
  record: Row,
  file: Upload,
  key: string,
): Promise<Prepared> {
  const { api, ledger, lookups, warnings } = context;
  const size = String(file.content.length);
  const findTwins = async () =>
    (await lookups.attachments(record, table.spec.table)).filter(
      ({ values }) => values.file_name === file.name && values.size_bytes === size,
    );
  const twins = await findTwins();
  const earlier = await checkEarlierTry(ledger, key, ({ copies = 0 }) => twins.length > copies);
  const [newest] = twins;
  const copies = earlier.entry?.copies;
  if (newest && isRepeatOf(ledger, earlier) && twins.length > (copies ?? 0)) {
    const wasMissed = earlier.status === "stored" && !earlier.isConfirmed;
    const acknowledge = () => ledger.record("stored", wasMissed ? [{ key, details: { copies } }] : []);
    return { replay: { row: newest }, warnings, acknowledge };
  }
  if (newest) warnings.add("surprising", `The ${table.spec.noun} already had a file of this name and size.`);

  const send = async (): Promise<Sent> => {
    const entries = [{ key, details: { copies: twins.length } }];
    const findStored = async () => (await findTwins()).find(({ id }) => !twins.some((old) => old.id === id));
    const { row, transactionId, wasAnswerLost } = await sendOnce(
      ledger,
      entries,
      () => uploadAttachment(api, table.spec.table, record.id, file),
      findStored,
    );
    if (wasAnswerLost)
      warnings.add(
        "answer_lost",
        "The instance's answer was lost, but a check shows that the file was stored.",
      );
    const isWhole = row.values.size_bytes === size;
    await (isWhole ? ledger.record("stored", entries) : ledger.forget([key]));
    return { row, changes: [], outcome: isWhole ? "stored" : "partly_stored", transactionId };
  };
  return {
    ...plainEffects({
      ...SEEN_BY_CALLER,
      texts: [file.name, wordsIn(file.content)],
    }),
    title: `Attach ${JSON.stringify(file.name)} to ${record.values.number}?\n${file.description}\n${size} bytes, SHA-256 ${file.sha256}`,
    table,
    record: { sys_id: record.id, number: record.values.number },
    before: record,
    fields: UPLOAD_FIELDS,
    warnings,
    send,
    async report({ row, outcome }) {
      if (outcome !== "stored")
        throw new Failure(
          "unexpected_response",
          `${quoted(file.name)} was stored as ${row.id} with ${row.values.size_bytes} bytes, not ${size}. Have it removed in ServiceNow, and try again.`,
        );
    },
  };
}

/** The result's row is the attachment. */
export function planUpload(context: WriteContext, table: Table, record: Row, file: Upload): Write {
  const key = context.ledger.personalKey("upload", record.id, file.name, file.sha256);
  const prepare = () => prepareUpload(withOwnWarnings(context), table, record, file, key);
  return { ...restingOnEntry(context.ledger, key, prepare), number: record.values.number };
}
