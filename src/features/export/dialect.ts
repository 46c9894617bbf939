import { Failure, orFailure } from "../../core/failure.ts";
import { DIRECTORIES } from "../../instance/references.ts";
import type { Reader } from "../../records/reader.ts";

export const SEPARATORS = { comma: ",", semicolon: ";" };
export type Separator = keyof typeof SEPARATORS;

/** How a spreadsheet in one locale expects a CSV file to be written. */
export interface Dialect {
  locale: string;
  separator: Separator;
  decimalMark: string;
}

/** What Node reports when a host starts the server with no locale, so it says nothing about the user. */
const UNSET_LOCALE = /^(en-US|und)\b/;
/** ServiceNow's own codes; its others are ISO 639. */
const INSTANCE_LANGUAGES: Record<string, string> = { pb: "pt-BR", fq: "fr-CA", zt: "zh-TW" };

/** English for a user who chose no language, as `itil` cannot read the instance's default. */
async function languageOnInstance({
  metadata,
  lookups,
}: Pick<Reader, "metadata" | "lookups">): Promise<string> {
  const me = await metadata.instance.identity();
  const user = me && (await orFailure(lookups.entry(DIRECTORIES.user, me.id, ["preferred_language"])));
  const code = user instanceof Failure ? "" : (user?.values.preferred_language ?? "");
  return /^[a-z]{2}$/.test(code) ? (INSTANCE_LANGUAGES[code] ?? code) : "en";
}

/** Excel splits at semicolons where the comma is the decimal mark, and in Switzerland and Liechtenstein. */
function dialectOf(locale: string): Dialect {
  const decimalMark = (1.5).toLocaleString(locale).includes(",") ? "," : ".";
  const usesSemicolon = decimalMark === "," || /-(CH|LI)\b/.test(locale);
  return { locale, decimalMark, separator: usesSemicolon ? "semicolon" : "comma" };
}

export async function chooseDialect(
  reader: Pick<Reader, "metadata" | "lookups">,
  asked: Separator | undefined,
): Promise<Dialect> {
  const { locale } = Intl.NumberFormat().resolvedOptions();
  const usual = dialectOf(UNSET_LOCALE.test(locale) ? await languageOnInstance(reader) : locale);
  if (!asked || asked === usual.separator) return usual;
  return { locale: usual.locale, separator: asked, decimalMark: asked === "comma" ? "." : "," };
}
