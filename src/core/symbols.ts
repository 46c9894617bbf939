// In a symbol font, a letter is drawn as something else: "þ" in Wingdings is a ticked box.

/** By font and character code. Forms made by hand draw their boxes and ticks with these. */
const SYMBOLS: Record<string, Record<string, string>> = {
  Wingdings: {
    "6F": "☐",
    "70": "☐",
    "71": "☐",
    "72": "☐",
    A8: "☐",
    "78": "☒",
    FD: "☒",
    FE: "☑",
    FB: "✗",
    FC: "✓",
    A7: "▪",
    "76": "❖",
    D8: "➢",
    DF: "←",
    E0: "→",
    E8: "→",
    "4A": "☺",
    "4C": "☹",
  },
  "Wingdings 2": { A3: "☐", "2A": "☐", "52": "☑", "51": "☒", "53": "☒", "54": "☒", "4F": "✗", "50": "✓" },
  ZapfDingbats: {
    ...{ "33": "✓", "34": "✓", "35": "✗", "36": "✗", "37": "✗", "38": "✗", "6C": "●", "6D": "○", "6E": "■" },
    ...{ "6F": "☐", "70": "☐", "71": "☐", "72": "☐" },
  },
  Symbol: { A3: "≤", B3: "≥", B1: "±", B0: "°", "6D": "µ", AE: "→", B7: "•", B4: "×" },
};

export const UNKNOWN_SYMBOL = "(symbol)";

export const isSymbolFont = (font = "") => /^(Wingdings|Webdings|ZapfDingbats|Symbol$)/.test(font);

/** Office stores a symbol's code as it is, or with 0xF000 added. */
export const symbolOf = (font: string, code: number) =>
  SYMBOLS[font]?.[(code & 0xff).toString(16).toUpperCase()] ?? UNKNOWN_SYMBOL;

/** The text that a font draws. The Symbol font has the usual digits and punctuation. */
export const drawnIn = (font: string | undefined, text: string) =>
  font && isSymbolFont(font)
    ? text.replace(/[!-\x9f\xa1-\xff\uf021-\uf0ff]/g, (letter) =>
        font === "Symbol" && /[!#%&(-?]/.test(letter) ? letter : symbolOf(font, letter.charCodeAt(0)),
      )
    : text;

/** A bullet and a space if it is a box, tick or cross, which says whether its item is done. Otherwise nothing. */
export function tickOfBullet(font: string | undefined, bullet = ""): string {
  const drawn = drawnIn(font, bullet);
  return /^[☐-☒✓-✘]$/.test(drawn) ? `${drawn} ` : "";
}
