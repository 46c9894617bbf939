import type { FieldsData } from "@kenjiuno/msgreader";

/** iconv-lite knows the others as "cp" and the number. */
const NAMES: Record<number, string> = {
  20127: "cp1252",
  51932: "euc-jp",
  51949: "euc-kr",
  54936: "gb18030",
  65001: "utf-8",
};

/** Windows' code pages other than the Western one, with the locales and the mail encodings that go with each. */
const ANSI = [
  { page: 874, languages: [0x1e], mail: [] },
  { page: 932, languages: [0x11], mail: [50220, 50221, 50222, 51932] },
  { page: 950, locales: [0x404, 0xc04, 0x1404], languages: [], mail: [] },
  { page: 936, languages: [0x04], mail: [52936, 54936] },
  { page: 949, languages: [0x12], mail: [50225, 51949] },
  {
    page: 1251,
    locales: [0xc1a, 0x1c1a, 0x281a],
    languages: [0x02, 0x19, 0x22, 0x23, 0x2f, 0x3f],
    mail: [20866, 21866, 28595],
  },
  { page: 1250, languages: [0x05, 0x0e, 0x15, 0x18, 0x1a, 0x1b, 0x1c, 0x24], mail: [28592] },
  { page: 1253, languages: [0x08], mail: [28597] },
  { page: 1254, languages: [0x1f], mail: [28599] },
  { page: 1255, languages: [0x0d], mail: [28598, 38598] },
  { page: 1256, languages: [0x01, 0x20, 0x29], mail: [28596] },
  { page: 1257, languages: [0x25, 0x26, 0x27], mail: [28594, 28603] },
  { page: 1258, languages: [0x2a], mail: [] },
];

const LANGUAGE_BITS = 0x3ff;

export const encodingOfCodePage = (page = 1252) => NAMES[page] ?? `cp${page}`;

/**
 * The encoding of a msg's fields. Few files state it. Then it is that of the Windows that saved the file, which
 * shows in the locale, or else in the encoding in which the mail travelled.
 */
export function ansiEncodingOf({
  messageCodepage,
  messageLocaleId = 0,
  internetCodepage = 0,
}: FieldsData): string {
  const implied =
    ANSI.find(
      ({ locales, languages }) =>
        locales?.includes(messageLocaleId) ||
        languages.some((id) => id === (messageLocaleId & LANGUAGE_BITS)),
    ) ?? ANSI.find(({ page, mail }) => [page, ...mail].includes(internetCodepage));
  // 1200 is UTF-16, and says only that the fields which matter are in Unicode.
  return encodingOfCodePage(messageCodepage && messageCodepage !== 1200 ? messageCodepage : implied?.page);
}
