// Secrets that are known by a word near them: "my password is …", `PWD=…;`, `"api_key": "…"`.
//
// From each label, the next few words are read. The more firmly the wording points at a word, the less that word
// needs to look like a password. After `password=` anything will do. After "the password for VPN is" it needs a
// digit or a symbol, so "expired" stays. With no such link it needs both, so "password reset for jsmith01" stays.
import type { Secret } from "./marker.ts";
import { isPlaceholder, looksGenerated, passwordShape, Shape } from "./shapes.ts";
import { ADVERB, HASH_WORD, IS, LABEL, MY, OF, STATE, TO, VALUE_BEFORE } from "./vocabulary.ts";

const WORDS_READ = 12;
const LOOK_BACK = 120;

const MARKUP =
  /<\/?(?:(p|div|br|tr|li)|b|i|u|a|em|strong|span|font|code|pre|t[dh]|name|value|o:p)\b[^<>]{0,500}>|&nbsp;|&quot;|&#3[49];|(?<!\\)\\[nrt"]|\[\/?code\]/gi;
const GAP = /(?:[\s:=|,;()>→–—]|\\?\*\*|["'`\]]{1,2}(?= {0,6}[:=])|[-/](?=[\s>])|[.?!]+(?=\s)){0,400}/y;
const QUOTED = /(["'`“„‘«] {0,5})((?:(?!<[\da-f]{8}-)[^\n"“”`»]){1,64}?) {0,5}["'`“”’»](?![\p{L}\d])/uy;
/** It stops at a closing tag, at the next pair of a query or connection string, and at the mark of `abridged`. */
const BARE_CHARACTER = String.raw`(?:(?!</|<[\da-f]{8}-|[;&,](?:amp;)?[A-Za-z][\w ]{0,30}=)[^\s"])`;
const BARE = new RegExp(`(["'\`“]?)(\\p{L}{1,8}(?=:[^/])|${BARE_CHARACTER}{1,200})`, "uy");
const REST = new RegExp(`${BARE_CHARACTER}{0,8000}`, "y");
const CLOSERS = new Set(".,;:)]}'`”…");
const ENDS_CLAUSE = /^ {0,20}(?:[\r\n.,;&)}"<]|$)/;

interface Word {
  /** The spaces and punctuation before it. */
  gap: string;
  text: string;
  start: number;
  end: number;
  isQuoted: boolean;
  /** Where the next gap begins. */
  next: number;
}

function matchAt(pattern: RegExp, text: string, index: number) {
  pattern.lastIndex = index;
  return pattern.exec(text);
}

/** Tags and escapes become what they stand for, padded so that every offset stays. */
const withMarkupBlanked = (text: string) =>
  text.replace(MARKUP, (markup, lineTag) => {
    if (markup.search(LABEL) >= 0) return markup;
    const meaning = lineTag || markup === "\\n" ? "\n" : /^(&[q#]|\\")/.test(markup) ? '"' : " ";
    return meaning.padStart(markup.length);
  });

function wordAt(text: string, index: number): Word | undefined {
  const gap = matchAt(GAP, text, index)?.[0] ?? "";
  const at = index + gap.length;
  const quoted = matchAt(QUOTED, text, at);
  const [whole, opening = "", inner = ""] = quoted ?? matchAt(BARE, text, at) ?? [];
  if (!whole) return undefined;
  let length = inner.length;
  if (!quoted) while (length > 1 && CLOSERS.has(inner.charAt(length - 1))) length--;
  const start = at + opening.length;
  const end = start + length;
  return {
    gap,
    text: inner.slice(0, length),
    start,
    end,
    isQuoted: !!quoted,
    next: quoted ? at + whole.length : end,
  };
}

/** A word and its context: the text before the label, the words between the two, and the text after the word. */
interface Reading {
  label: "password" | "short" | "token" | "signIn";
  before: string;
  between: Word[];
  word: Word;
  after: string;
}

/** `password=x`, `"password": "x"`, `<password>x<` or a form's "Password: x", but not "Forgot password: urgent". */
function isAssigned({ label, before, between, word, after }: Reading): boolean {
  if (between.length > 0 || isPlaceholder(word.text) || /\n/.test(word.gap)) return false;
  const endsClause = word.isQuoted || ENDS_CLAUSE.test(after);
  if (word.gap === "=") return !/\w\(/.test(word.text);
  if (word.gap === ">") return after.startsWith("</");
  if (word.isQuoted && /^ *["'] *:|=/.test(word.gap)) return !/\s.*\s/.test(word.text);
  const isKey = label === "password" && !/\p{L} $/u.test(before) && /^[* ]*[:=]/.test(word.gap);
  return isKey && endsClause && passwordShape(word.text) > Shape.none && !STATE.test(word.text);
}

/** The least shape that the word must have to be taken for the password. */
function shapeNeeded({ label, before, between, word, after }: Reading): number {
  const words = between.map(({ text }) => text).filter((text) => !ADVERB.test(text));
  const previous = words.at(-1) ?? "";
  const hasSign = /[:=>→]/.test(word.gap);
  const isLinked = IS.test(previous) || TO.test(previous);
  if (label === "signIn") return /\//.test(word.gap) ? Shape.mixedCase : Shape.symbols;
  const hasLeftSentence =
    between.some(({ gap }) => /[\n.?]/.test(gap)) || (!hasSign && !isLinked && /[\n.?]/.test(word.gap));
  const isDirect =
    !hasLeftSentence && (words.length === 0 ? hasSign : words.length === 1 && IS.test(previous));
  if (isDirect) {
    const isOwn = MY.test(before) && word.text.length >= 6 && ENDS_CLAUSE.test(after);
    const mayBeWord = label === "password" && (word.isQuoted || isOwn) && !STATE.test(word.text);
    return mayBeWord && !/\b(?:not|is|be)\b/.test(word.text) ? Shape.word : Shape.digits;
  }
  if (label === "short") return isLinked || words.length === 0 ? Shape.mixedCase : Shape.symbols;
  if (hasLeftSentence) return isLinked || words.length === 0 ? Shape.mixedCase : Shape.symbols;
  if (words.length === 0 || (words.length === 1 && isLinked)) return Shape.alphanumeric;
  if (IS.test(previous)) return word.text.length >= 6 ? Shape.digits : Shape.alphanumeric;
  if (hasSign && OF.test(previous)) return Shape.symbols;
  if (hasSign && OF.test(words[0] ?? "")) return Shape.alphanumeric;
  if (isLinked && word.isQuoted) return Shape.alphanumeric;
  return OF.test(previous) ? Shape.symbols : Shape.mixedCase;
}

function isSecret(reading: Reading): boolean {
  const { label, between, word } = reading;
  if (label === "token") {
    const isLinked = /[:=>]/.test(word.gap) || IS.test(between.at(-1)?.text ?? "");
    if (between.length > 0) return isLinked && between.length <= 6 && looksGenerated(word.text);
    return looksGenerated(word.text) || (isLinked && passwordShape(word.text) >= Shape.mixedCase);
  }
  // `PWD` is also the shell's working directory.
  if (label !== "signIn" && !word.text.startsWith("/") && isAssigned(reading)) return true;
  const shape = passwordShape(word.text);
  return shape > Shape.none && shape >= shapeNeeded(reading);
}

function secretAfter(
  text: string,
  from: number,
  label: Reading["label"],
  before: string,
): Secret | undefined {
  const between: Word[] = [];
  for (let word = wordAt(text, from); word && between.length < WORDS_READ; word = wordAt(text, word.next)) {
    // A label that runs on is part of a name, a link or a cursor.
    if (between.length === 0 && word.gap === "") return undefined;
    if (HASH_WORD.test(word.text) || word.text.includes("[masked")) return undefined;
    if (isSecret({ label, before, between, word, after: text.slice(word.next, word.next + 30) })) {
      const rest = word.text.length >= 190 ? (matchAt(REST, text, word.end)?.[0] ?? "") : "";
      return {
        kind: label === "token" ? "token" : "password",
        start: word.start,
        end: word.end + rest.length,
      };
    }
    // A later label reads on from there, which also keeps a text of nothing but labels cheap.
    if (word.text.search(LABEL) >= 0 && (label !== "password" || between.length === 0)) return undefined;
    between.push(word);
  }
  return undefined;
}

function passwordBefore(before: string, labelStart: number): Secret | undefined {
  const match = VALUE_BEFORE.exec(before);
  const value = match?.[1] ?? "";
  if (!match || passwordShape(value) < Shape.mixedCase) return undefined;
  const start = labelStart - before.length + before.indexOf(value, match.index);
  return { kind: "password", start, end: start + value.length };
}

export function labelledSecretsIn(written: string): Secret[] {
  if (written.search(LABEL) < 0) return [];
  const text = withMarkupBlanked(written);
  const secrets: Secret[] = [];
  for (const { 0: name, index, groups = {} } of text.matchAll(LABEL)) {
    const last = secrets.at(-1);
    if (last && index >= last.start && index < last.end) continue;
    const label = (["token", "short", "signIn"] as const).find((group) => groups[group]) ?? "password";
    const before = text.slice(Math.max(0, index - LOOK_BACK), index);
    const found = [
      label === "password" ? passwordBefore(before, index) : undefined,
      secretAfter(text, index + name.length, label, before),
    ];
    secrets.push(...found.filter((secret) => secret !== undefined));
  }
  return secrets;
}
