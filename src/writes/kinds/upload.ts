import { Failure } from "../../core/failure.ts";
import { quoted } from "../../core/words.ts";
import { uploadAttachment } from "../../servicenow/attachments.ts";
import { BLANK_ROW, type Row } from "../../servicenow/row.ts";
import { authorize, commit, preview } from "../commit.ts";
import type { WriteContext } from "../context.ts";
import { checkEarlierTry, isRepeatOf, sendOnce } from "../idempotency/exactly-once.ts";
import { inTurn } from "../idempotency/locks.ts";
import { NO_REACH, type PreparedWrite, type Sent, type WriteResult } from "../prepared.ts";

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

async function uploadInTurn(
  context: WriteContext,
  incident: Row,
  file: Upload,
  key: string,
  isDryRun: boolean,
): Promise<WriteResult> {
  const { api, ledger, lookups, warnings } = context;
  const size = String(file.content.length);
  const findTwins = async () =>
    (await lookups.attachments(incident)).filter(
      ({ values }) => values.file_name === file.name && values.size_bytes === size,
    );
  const twins = await findTwins();
  const earlier = await checkEarlierTry(ledger, key, ({ copies = 0 }) => twins.length > copies);
  if (!isDryRun) context.noteChecked();
  const [newest] = twins;
  if (newest && isRepeatOf(ledger, earlier) && twins.length > (earlier.entry?.copies ?? 0)) {
    const wasMissed = earlier.fate === "stored" && !earlier.isConfirmed;
    if (wasMissed && !isDryRun)
      await ledger.record("stored", [{ key, evidence: { copies: earlier.entry.copies } }]);
    return { status: "replayed", row: newest };
  }
  if (newest) warnings.add("surprising", "The incident already had a file of this name and size.");

  const send = async (): Promise<Sent> => {
    const claims = [{ key, evidence: { copies: twins.length } }];
    const findStored = async () => (await findTwins()).find(({ id }) => !twins.some((old) => old.id === id));
    const { row, transactionId, wasAnswerLost } = await sendOnce(
      ledger,
      claims,
      () => uploadAttachment(api, incident.id, file),
      findStored,
    );
    if (wasAnswerLost)
      warnings.add(
        "answer_lost",
        "The instance's answer was lost, but a check shows that the file was stored.",
      );
    const isWhole = row.values.size_bytes === size;
    await (isWhole ? ledger.record("stored", claims) : ledger.forget([key]));
    return { row, changes: [], outcome: isWhole ? "stored" : "partly_stored", transactionId };
  };
  const write: PreparedWrite = {
    title: `Attach ${JSON.stringify(file.name)} to ${incident.values.number}?\n${file.description}\n${size} bytes, SHA-256 ${file.sha256}`,
    record: { sys_id: incident.id, number: incident.values.number },
    fields: UPLOAD_FIELDS,
    changes: [],
    reach: NO_REACH,
    audience: { description: "staff and the caller", isInternal: false },
    blockers: [],
    likelyRefusals: [],
    send,
  };
  if (isDryRun)
    return {
      status: "previewed",
      write,
      row: BLANK_ROW,
      changes: [],
      outlook: await preview(context, [write]),
    };
  const { row, outcome } = await commit(context, write, await authorize(context, [write]));
  if (outcome !== "stored")
    throw new Failure(
      "unexpected_response",
      `${quoted(file.name)} was stored as ${row.id} with ${row.values.size_bytes} bytes, not ${size}. Have it removed in ServiceNow, and try again.`,
    );
  return { status: "written", write, row, changes: [] };
}

/** The result's row is the attachment. */
export function uploadOne(
  context: WriteContext,
  incident: Row,
  file: Upload,
  isDryRun = false,
): Promise<WriteResult> {
  const key = context.ledger.key("upload", incident.id, file.name, file.sha256);
  const upload = () => uploadInTurn(context, incident, file, key, isDryRun);
  return isDryRun ? upload() : inTurn(context, key, upload);
}
