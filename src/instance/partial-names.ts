import { fold } from "../core/words.ts";

const partsOf = (name: string) => fold(name).match(/[\p{L}\d]+/gu) ?? [];

/** Whether each word begins a word of the name, as "Tom" does "Tomas Berg". A number is no start: db-1 is not db-12. */
export function isShortFor(text: string, name: string): boolean {
  const [words, parts] = [partsOf(text), partsOf(name)];
  const fits = (word: string) =>
    parts.some((part) => (/\d$/.test(word) ? part === word : part.startsWith(word)));
  return words.length > 0 && words.every(fits);
}

/** Whether each word is a word of the name with letters left out, as in "network ops". Good only for a suggestion. */
export function isContractionOf(text: string, name: string): boolean {
  const [words, parts] = [partsOf(text), partsOf(name)];
  const contracts = (word: string, part: string) =>
    word[0] === part[0] &&
    [...part].reduce((found, letter) => found + Number(letter === word[found]), 0) >= word.length;
  return words.length > 0 && words.every((word) => parts.some((part) => contracts(word, part)));
}

/** The address or user name in a person as mail, Windows and chat write one: `Tom <t@x.com>`, `ACME\tom`, `@tom`. */
export function loginIn(text: string): string | undefined {
  const found = /^[^<>]*<([^\s<>]+)>[;,]?$/.exec(text) ?? /^(?:[\w.-]+\\|@|mailto:)(\S+)$/i.exec(text);
  return found?.[1];
}
