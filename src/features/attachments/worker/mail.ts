import mime from "mime";
import PostalMime, { type Address } from "postal-mime";
import { damaged, encrypted, Unreadable } from "../limits.ts";
import { type Document, type Member, memberOf } from "./document.ts";
import { htmlAsText } from "./html.ts";

/** S/MIME, OpenPGP and Microsoft Purview each carry the real message as an attachment. */
const ENVELOPE = /pkcs7-mime|pgp-encrypted|rpmsg|smime\.p7m$/;

export function mail(
  headers: Record<string, string | undefined>,
  { text, members = [], missing = [] }: Document,
): Document {
  const isWrapped = members.some(({ type, name }) => ENVELOPE.test(`${type} ${name}`));
  if (isWrapped && !text.trim())
    throw new Unreadable(`${encrypted().message}, or sealed with an S/MIME signature`);
  const heading = Object.entries(headers).flatMap(([name, value]) => (value ? [`${name}: ${value}`] : []));
  return {
    text: `${heading.join("\n")}\n\n${text.trim()}`.trim(),
    members,
    missing: isWrapped ? [...missing, "an encrypted part"] : missing,
  };
}

export const attached = (
  name: string | null | undefined,
  type: string | undefined,
  bytes: Uint8Array,
): Member => memberOf(name || `unnamed.${mime.getExtension(type ?? "") ?? "bin"}`, bytes, type);

export const mailbox = (name?: string, address?: string) =>
  [name, address && `<${address}>`].filter(Boolean).join(" ");

const addresses = (list: Address[] = []): string =>
  list
    .map(({ name, address, group }) => (group ? `${name}: ${addresses(group)};` : mailbox(name, address)))
    .join(", ");

export async function parseMime(bytes: Buffer) {
  const { text, html, attachments, ...headers } = await PostalMime.parse(bytes);
  const content: Document = {
    // The plain part is often a stub that says to view the HTML.
    text: html ? htmlAsText(html) : (text ?? ""),
    members: attachments.map(({ filename, mimeType, content }) =>
      attached(filename, mimeType, Buffer.from(content as ArrayBuffer)),
    ),
  };
  return { headers, content };
}

/** Also reads a web page saved as mhtml, which is laid out as a mail. */
export async function readEml(bytes: Buffer): Promise<Document> {
  const { headers, content } = await parseMime(bytes);
  const { from, to, cc, bcc, date, subject } = headers;
  if (!from && !subject && !content.text && !content.members?.length) throw damaged();
  return mail(
    {
      From: addresses(from && [from]),
      To: addresses(to),
      Cc: addresses(cc),
      Bcc: addresses(bcc),
      Date: date,
      Subject: subject,
    },
    content,
  );
}
