// Estimates of a text's size in tokens. Hosts' tokenizers differ, and any of them would outweigh this program.

type Kind = "lower" | "upper" | "digit" | "space" | "break" | "mark" | "alphabet" | "other";

/** Greek, Cyrillic, Hebrew and Arabic letters and kana in everyday use, each of which is a token or less. */
const ALPHABET = /[α-ωА-яא-תا-غف-يあ-んア-ン]/;

function kindOf(character: string): Kind {
  if (character >= "a" && character <= "z") return "lower";
  if (character >= "A" && character <= "Z") return "upper";
  if (character >= "0" && character <= "9") return "digit";
  if (character === " ") return "space";
  if (character === "\n") return "break";
  if (character < "\x80") return "mark";
  return ALPHABET.test(character) ? "alphabet" : "other";
}

interface Rates {
  /** For each letter after a word's first. */
  letter: number;
  /** For a mark that follows another. */
  mark: number;
  alphabet: number;
  byte: number;
}

/** What random characters cost. Prose costs about half of it. No byte can cost more than one token. */
const AT_MOST: Rates = { letter: 0.62, mark: 0.8, alphabet: 1.1, byte: 1 };
const TYPICAL: Rates = { letter: 0.08, mark: 0.1, alphabet: 0.35, byte: 0.3 };

/**
 * Tokenizers start afresh at each word, change of case, mark and third digit, and join a space to the word
 * after it. So "Disk 3fA9" is six tokens or more: "Disk", " ", "3", "f", "A" and "9" each begin one.
 */
function measure(text: string, rates: Rates, limit: number): { tokens: number; length: number } {
  let [tokens, length, run] = [0, 0, 0];
  let previous: Kind = "break";
  for (const character of text) {
    const kind = kindOf(character);
    run = kind === previous ? run + 1 : 0;
    const isPaidBySpace = previous === "space" && kind !== "digit";
    if (kind === "other") tokens += Buffer.byteLength(character) * rates.byte;
    else if (kind === "alphabet") tokens += rates.alphabet;
    else if (kind === "digit") tokens += Number(run % 3 === 0);
    else if (kind === "space" || kind === "break") tokens += run === 0 ? 1 : 0.25;
    else if (kind === "mark") tokens += run > 0 ? rates.mark : isPaidBySpace ? rates.mark / 4 : 1;
    else if (run > 0 || (kind === "lower" && previous === "upper")) tokens += rates.letter;
    else tokens += Number(!isPaidBySpace);
    if (tokens > limit) break;
    length += character.length;
    previous = kind;
  }
  return { tokens, length };
}

/** The length of the longest beginning of a text that is safely within so many tokens. */
export const lengthWithin = (text: string, tokens: number) =>
  Buffer.byteLength(text) <= tokens ? text.length : measure(text, AT_MOST, tokens).length;

/** For a warning, which should not be raised by the worst case. */
export const probablyExceeds = (text: string, tokens: number) =>
  text.length > tokens && measure(text, TYPICAL, tokens).length < text.length;
