import { isUtf8 } from "node:buffer";
import { invalid } from "../../core/failure.ts";
import { quoted } from "../../core/words.ts";

const DATA_URL = /^\s*data:[^,]{0,200};base64,/i;

/** Binary formats, which a `text` argument cannot hold. */
const BINARY =
  /\.(png|jpe?g|gif|webp|bmp|tiff?|heic|ico|zip|t?gz|7z|rar|docx|xls[xm]|pptx|od[tsp]|mp[34]|mov|wav|evtx|pcap(ng)?)$/i;
/** Formats whose programs also open text, but not base64. */
const BINARY_OR_TEXT = /\.(doc|xls|ppt|msg|eml|rtf|svg)$/i;

const TEXT_TYPE = /^(text|message)\/|[/+](json|xml|yaml|pdf|rtf)$/;
/** A text file never gets these types, whatever its extension: `.ts` is also a video format. */
const MEDIA_TYPE = /^(audio|video|image(?!\/svg))\//;
const TRUSTED_SIGNATURE = /^image\/|\/pdf$/;

/** Node's decoder skips what it does not know, so the bytes are encoded again and compared. */
function decoded(base64: string): Buffer | undefined {
  const digits = base64
    .replace(DATA_URL, "")
    .replace(/\s/g, "")
    .replace(/={1,2}$/, "");
  const bytes = Buffer.from(digits, "base64");
  const isExact = bytes.toString("base64url") === digits.replaceAll("+", "-").replaceAll("/", "_");
  return isExact ? bytes : undefined;
}

export function bytesOfBase64(base64: string): Buffer {
  const bytes = decoded(base64);
  if (!bytes) throw invalid("`base64` is not valid base64: it is cut off, or holds other characters.");
  return bytes;
}

/** Text as a file, unless the file's name promises a format that the text cannot be. */
export function bytesOfText(fileName: string, text: string): Buffer {
  const looksEncoded = () => DATA_URL.test(text) || (/^[\w+/-]{20}/.test(text) && decoded(text));
  const wouldNotOpen =
    BINARY.test(fileName) ||
    (/\.pdf$/i.test(fileName) && !text.trimStart().startsWith("%PDF-")) ||
    (BINARY_OR_TEXT.test(fileName) && looksEncoded());
  if (text && wouldNotOpen)
    throw invalid(
      `\`text\` is stored as it is, so ${quoted(fileName)} would not open. Give the file's bytes in \`base64\`, or name it .txt.`,
    );
  return Buffer.from(text);
}

/** A picture or a PDF is known by its content. For the rest the name says more: by content, a docx may be just a zip. */
export async function contentTypeOf(fileName: string, content: Buffer, wasText: boolean): Promise<string> {
  const byName = (await import("mime")).default.getType(fileName) ?? undefined;
  if (wasText) return byName && TEXT_TYPE.test(byName) ? byName : "text/plain";
  // Some signatures are a few letters: a note that begins "BMC" is no bitmap.
  if (isUtf8(content) && !content.includes(0) && !content.subarray(0, 5).equals(Buffer.from("%PDF-")))
    return byName && !MEDIA_TYPE.test(byName) ? byName : "text/plain";
  const bySignature = (await (await import("file-type")).fileTypeFromBuffer(content))?.mime;
  const isTrusted = bySignature && (TRUSTED_SIGNATURE.test(bySignature) || !byName);
  return isTrusted ? bySignature : (byName ?? "application/octet-stream");
}
