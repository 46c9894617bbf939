// Cuts a text into the pieces by which a repeat of it is recognised, whatever its case, spacing or punctuation.
//
// A piece is any eight words in a row. As spaces can be added or taken out, and some scripts have none, there is a
// second kind: 48 letters in a row. A text that was shown gives one of those at every 16th letter, and a text that is
// to be sent gives one at every letter, so any 64 letters that the two share are found.
import { fold } from "../../core/words.ts";

const WORDS = 8;
const LETTERS = 48;
const LETTER_STEP = 16;
/** Past this, a text that is to be sent is searched by its words alone. */
const MAX_LETTERS = 200_000;

/** Scripts without spaces, in which a character says about as much as three letters. */
const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]/gu;
const WORD = /[\p{L}\p{N}][\p{L}\p{N}\p{M}\p{Cf}]*/gu;
/** A link in a note is meant to be passed on, and would count as many words. */
const LINK = /\bhttps?:\/\/\S+/g;

/** A piece of a text, and where in the text it stands. */
export interface Passage {
  piece: string;
  start: number;
  end: number;
}

function* passagesOf(text: string, letterStep: number): Generator<Passage> {
  const words = [...text.matchAll(WORD)].map(({ 0: word, index }) => ({
    letters: fold(word)
      .replace(/\p{Cf}/gu, "")
      .replace(UNSPACED, "$&$&$&"),
    start: index,
    end: index + word.length,
  }));
  for (const [index, { start }] of words.slice(0, Math.max(0, words.length - WORDS + 1)).entries()) {
    const run = words.slice(index, index + WORDS);
    yield { piece: run.map(({ letters }) => letters).join(""), start, end: run.at(-1)?.end ?? start };
  }
  const letters = words
    .map((word) => word.letters)
    .join("")
    .slice(0, MAX_LETTERS);
  const wordAt = words
    .slice(0, MAX_LETTERS)
    .flatMap((word) => Array<typeof word>(word.letters.length).fill(word));
  for (let index = 0; index + LETTERS <= letters.length; index += letterStep)
    yield {
      piece: letters.slice(index, index + LETTERS),
      start: wordAt[index]?.start ?? 0,
      end: wordAt[index + LETTERS - 1]?.end ?? 0,
    };
}

export const piecesShown = (text: string) =>
  [...passagesOf(text.replace(LINK, " "), LETTER_STEP)].map(({ piece }) => piece);

export const passagesToSend = (text: string) => [...passagesOf(text, 1)];
