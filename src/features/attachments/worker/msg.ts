import { decompressRTF } from "@kenjiuno/decompressrtf";
import msgReader, { type FieldsData } from "@kenjiuno/msgreader";
import iconv from "iconv-lite";
import { deEncapsulateSync } from "rtf-stream-parser";
import { decode } from "../encoding.ts";
import { asBuffer } from "../job.ts";
import { damaged } from "../limits.ts";
import { ansiEncodingOf, encodingOfCodePage } from "./code-pages.ts";
import { type Document, type Member, memberOf, type ReadOptions, tally } from "./document.ts";
import { htmlAsText } from "./html.ts";
import { attachedName, mail, mailbox, parseMime } from "./mail.ts";

async function bodyOf({
  body,
  bodyHtml,
  html,
  internetCodepage,
  compressedRtf,
}: FieldsData): Promise<Document> {
  if (body?.trim()) return { text: body };
  const page = bodyHtml ?? (html && decode(Buffer.from(html), encodingOfCodePage(internetCodepage)));
  if (page || !compressedRtf) return { text: htmlAsText(page ?? "") };
  const rtf = Buffer.from(decompressRTF([...compressedRtf]));
  // Outlook wraps most HTML and plain bodies in RTF, and says so at its start.
  if (!/\\from(html|text)/.test(rtf.toString("latin1", 0, 200)))
    return (await import("./office/rtf.ts")).readRtf(rtf);
  const { mode, text } = deEncapsulateSync(rtf, { decode: iconv.decode });
  return { text: mode === "html" ? htmlAsText(String(text)) : String(text) };
}

const joined = (...values: (string | undefined)[]) => values.filter(Boolean).join(", ");

/** Outlook saves meetings and contacts as msg too. */
const itemHeaders = (item: FieldsData) => ({
  Start: item.apptStartWhole,
  End: item.apptEndWhole,
  Location: item.apptLocation,
  Name: joined(item.givenName, item.surname),
  Company: joined(item.companyName, item.departmentName, item.title),
  Email: item.email1EmailAddress,
  Phone: joined(item.businessTelephoneNumber, item.mobileTelephoneNumber, item.homeTelephoneNumber),
  Address: item.postalAddress,
});

export async function readMsg(bytes: Buffer, { encoding }: ReadOptions): Promise<Document> {
  const parse = (ansiEncoding: string) => {
    const reader = new msgReader.default(new DataView(bytes.buffer, bytes.byteOffset, bytes.length));
    reader.parserConfig = { ansiEncoding };
    return reader;
  };
  // A mail that was not saved as Unicode names its code page among the fields that need it.
  const reader = parse(encoding ?? ansiEncodingOf(parse("latin1").getFileData()));
  const fields = reader.getFileData();
  if (fields.error) throw damaged();
  const recipients = (kind: string) =>
    fields.recipients
      ?.filter(({ recipType = "to" }) => recipType === kind)
      .map(({ name, smtpAddress, email }) => mailbox(name, smtpAddress ?? email))
      .join(", ");
  const attachments = fields.attachments ?? [];
  const stored = attachments.filter(({ dataId, innerMsgContent }) => dataId !== undefined || innerMsgContent);
  const members = stored.map((attachment): Member => {
    const { fileName, fileNameShort, attachMimeTag: type, contentLength: size } = attachment;
    // A file is copied out only when it is asked for. An attached mail has no size until it is.
    if (attachment.innerMsgContent || size === undefined) {
      const inner = reader.getAttachment(attachment);
      return memberOf(attachedName(inner.fileName, type), inner.content, type);
    }
    const read = async () => asBuffer(reader.getAttachment(attachment).content);
    return { name: attachedName(fileName ?? fileNameShort, type), type, size, read };
  });
  // A signed mail keeps its body and its files together in one MIME attachment.
  const isSigned = /SMIME\.MultipartSigned/i.test(fields.messageClass ?? "");
  const signed = members.find(({ type }) => isSigned || type === "multipart/signed");
  const content = signed ? (await parseMime(await signed.read())).content : await bodyOf(fields);
  const isOtherItem = /^IPM\.(Task|Contact|DistList|Activity)/i.test(fields.messageClass ?? "");
  return mail(
    {
      From: mailbox(fields.senderName, fields.senderSmtpAddress ?? fields.senderEmail),
      To: recipients("to"),
      Cc: recipients("cc"),
      Bcc: recipients("bcc"),
      Date: fields.clientSubmitTime ?? fields.messageDeliveryTime,
      Subject: fields.subject,
      ...itemHeaders(fields),
    },
    {
      text: content.text,
      members: [...members.filter((member) => member !== signed), ...(content.members ?? [])],
      missing: [
        ...(content.missing ?? []),
        ...tally({ "linked file or embedded object": attachments.length - stored.length }),
        ...(fields.apptRecur ? ["the days on which the meeting repeats"] : []),
        ...(isOtherItem ? ["the other fields of an Outlook task, contact or list"] : []),
      ],
    },
  );
}
