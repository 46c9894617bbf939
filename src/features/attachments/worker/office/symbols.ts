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
    DF: "←",
    E0: "→",
    E8: "→",
    "4A": "☺",
    "4C": "☹",
  },
  "Wingdings 2": { A3: "☐", "2A": "☐", "52": "☑", "51": "☒", "53": "☒", "54": "☒", "4F": "✗", "50": "✓" },
  Symbol: { A3: "≤", B3: "≥", B1: "±", B0: "°", "6D": "µ", AE: "→", B7: "•", B4: "×" },
};

export const UNKNOWN_SYMBOL = "(symbol)";

export const isSymbolFont = (font = "") => /^(Wingdings|Webdings|Symbol$)/.test(font);

/** Office stores a symbol's code as it is, or with 0xF000 added. */
export const symbolOf = (font: string, code: number) =>
  SYMBOLS[font]?.[(code & 0xff).toString(16).toUpperCase()] ?? UNKNOWN_SYMBOL;

/** The text that a font draws. The Symbol font has the usual digits and punctuation. */
export const drawnIn = (font: string | undefined, text: string) =>
  font && isSymbolFont(font)
    ? text.replace(/[!-\xff\uf021-\uf0ff]/g, (letter) =>
        font === "Symbol" && /[!#%&(-?]/.test(letter) ? letter : symbolOf(font, letter.charCodeAt(0)),
      )
    : text;

/** A bullet and a space if it is a box, tick or cross, which says whether its item is done. Otherwise nothing. */
export function tickOfBullet(font: string | undefined, bullet = ""): string {
  const drawn = drawnIn(font, bullet);
  return /^[☐-☒✓-✘]$/.test(drawn) ? `${drawn} ` : "";
}
