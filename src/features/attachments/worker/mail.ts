import mime from "mime";
import PostalMime, { type Address } from "postal-mime";
import { damaged, encrypted, Unreadable } from "../limits.ts";
import { type Document, memberOf } from "./document.ts";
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

export const attachedName = (name: string | null | undefined, type: string | undefined) =>
  name || `unnamed.${mime.getExtension(type ?? "") ?? "bin"}`;

export const mailbox = (name?: string, address?: string) =>
  [name, address && `<${address}>`].filter(Boolean).join(" ");

const addresses = (list: Address[] = []): string =>
  list
    .map(({ name, address, group }) => (group ? `${name}: ${addresses(group)};` : mailbox(name, address)))
    .join(", ");

/** The part of postal-mime's internal tree that is read here. Its result leaves out what each part declares. */
interface MimePart {
  contentType: { parsed: { value: string; params: { charset?: string; boundary?: string } } };
  content: ArrayBuffer | null;
  childNodes: MimePart[];
}

const partsOf = (part: MimePart): MimePart[] => [part, ...part.childNodes.flatMap(partsOf)];

export async function parseMime(bytes: Buffer) {
  const parser = new PostalMime();
  const { text, html, attachments, ...headers } = await parser.parse(bytes);
  const { root } = parser as unknown as { root: MimePart };
  const charsets = new Map(
    partsOf(root).map((part) => [part.content, part.contentType.parsed.params.charset]),
  );
  const { boundary } = root.contentType.parsed.params;
  const content: Document = {
    // The plain part is often a stub that says to view the HTML.
    text: html ? htmlAsText(html) : (text ?? ""),
    members: attachments.map(({ filename, mimeType, content }) => ({
      ...memberOf(attachedName(filename, mimeType), Buffer.from(content as ArrayBuffer), mimeType),
      charset: charsets.get(content as ArrayBuffer),
    })),
    missing:
      boundary && bytes.lastIndexOf(`--${boundary}--`) < 0 ? ["the end of the mail, which is cut off"] : [],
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
