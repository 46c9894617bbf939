// Characters that a person cannot see, but a model reads. They can carry instructions, or reorder what is shown.

const INVISIBLE = String.raw`[^\P{Cc}\n\r\t]|[\p{Default_Ignorable_Code_Point}\ufff9-\ufffb]`;

/** The scripts in which a joiner changes the spelling, as in Persian or Hindi. */
const JOINING_SCRIPTS = "Arab Syrc Nkoo Hebr Mong Deva Beng Guru Gujr Orya Taml Telu Knda Mlym Sinh Mymr Khmr"
  .split(" ")
  .map((script) => String.raw`\p{sc=${script}}`)
  .join("");

/** Tag characters mirror ASCII. They can spell any text, so only the three flags that use them are kept. */
const asTags = (code: string) =>
  String.fromCodePoint(...[...code].map((letter) => 0xe0000 + letter.charCodeAt(0)));

/** Sequences that need an invisible character to look right. */
const MEANINGFUL = [
  String.raw`[#*\d]\ufe0f\u20e3`,
  String.raw`\u{1f3f4}(?:${["gbeng", "gbsct", "gbwls"].map(asTags).join("|")})\u{e007f}`,
  String.raw`[\p{Extended_Pictographic}\p{Emoji_Modifier}][\ufe0e\ufe0f]?(?:\u200d(?=\p{Extended_Pictographic}))?`,
  String.raw`(?!${INVISIBLE})[${JOINING_SCRIPTS}][\u064b-\u0652]{0,2}[\u200c\u200d\u180b-\u180f]`,
].join("|");

const HAS_INVISIBLE = new RegExp(INVISIBLE, "u");
const MEANINGFUL_OR_INVISIBLE = new RegExp(`(${MEANINGFUL})|${INVISIBLE}`, "gu");
const TO_SPELL_OUT = new RegExp(String.raw`${INVISIBLE}|[\r\u2028\u2029\p{Cs}]`, "gu");

/** Also replaces half of a surrogate pair with U+FFFD, as some hosts fail on text that is not well-formed. */
export function withoutInvisible(text: string): string {
  const wellFormed = text.toWellFormed();
  if (!HAS_INVISIBLE.test(wellFormed)) return wellFormed;
  return wellFormed.replace(/[\v\f\u0085]/g, "\n").replace(MEANINGFUL_OR_INVISIBLE, "$1");
}

/** Writes them as `\u{200b}`, for a person who must see all of what they approve. */
export const withInvisibleSpelledOut = (text: string) =>
  text.replace(TO_SPELL_OUT, (character) => `\\u{${character.codePointAt(0)?.toString(16)}}`);
