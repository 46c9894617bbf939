const FALLBACK = "en";

let tag = FALLBACK;

/** A BCP 47 tag. Dates and numbers follow it even where the words have no translation. */
export const locale = () => tag;

export function setLocale(wanted: string) {
  try {
    [tag = FALLBACK] = Intl.DateTimeFormat.supportedLocalesOf(wanted.replace("_", "-"));
  } catch {
    // A malformed tag from the host must not cost the whole view.
    tag = FALLBACK;
  }
}

export const language = () => (/^pt\b/.test(tag) ? "pt-BR" : "en");

/**
 * A table of words in each language. The compiler holds the translation to the English table's keys.
 *
 *     const words = defineWords({ en: { next: "Next" }, "pt-BR": { next: "Próxima" } });
 *     words().next;
 */
export const defineWords =
  <Words>(tables: { en: Words; "pt-BR": NoInfer<Words> }) =>
  (wanted: keyof typeof tables = language()): Words =>
    tables[wanted];
