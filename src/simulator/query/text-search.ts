import { LRUCache } from "lru-cache";
import snowball from "snowball-stemmers";
import { type Instance, tableOf } from "../instance.ts";
import { ARTICLE_SECTIONS } from "../schema/tables.ts";
import type { Row, Table } from "../table.ts";
import type { Predicate } from "./comparisons.ts";

const english = snowball.newStemmer("english");

interface TextSearch {
  matches: Predicate;
  /** How many of the words a row has. */
  score(row: Row): number;
}

const INDEXED_FIELDS = ["short_description", "description", "close_notes", "name", "email"];
/** The index of kb_knowledge also covers the columns that only a template's table has. */
const ARTICLE_FIELDS = ["text", ...ARTICLE_SECTIONS.map(({ name }) => name)];

export function withoutMarkup(html: string): string {
  return html
    .replace(/<[^>]*>/g, " ")
    .replace(/\s+/g, " ")
    .trim();
}

/** Each word is reduced to its English stem, so "printers" finds "printer". */
export function wordsOf(text: string): string[] {
  const folded = text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
  return (folded.match(/[\p{L}\p{N}]+/gu) ?? []).map((word) => english.stem(word));
}

/** Stands in for the index, so that a text is not stemmed again for every search. */
const wordSets = new LRUCache<string, Set<string>>({
  maxSize: 8_000_000,
  sizeCalculation: (_, text) => text.length + 1,
  memoMethod: (text) => new Set(wordsOf(text)),
});

export function compileTextSearch(
  instance: Instance,
  table: Table,
  kind: string,
  phrase: string,
): TextSearch {
  const wanted = new Set(wordsOf(phrase));
  const journal = tableOf(instance, "sys_journal_field");
  const fields = INDEXED_FIELDS.filter((field) => table.columns.has(field));
  const words = [...wanted];
  const hitsIn = (text = "") => {
    const present = wordSets.memo(text);
    return words.filter((word) => present.has(word));
  };
  const score = (row: Row) => {
    const number = row.number?.toLowerCase() ?? "";
    const found = new Set(wanted.has(number) ? [number] : []);
    const texts = fields.map((field) => row[field]);
    if (table.columns.has("text"))
      texts.push(...ARTICLE_FIELDS.map((field) => withoutMarkup(row[field] ?? "")));
    for (const entry of journal.where("element_id", row.sys_id)) texts.push(entry.value);
    for (const text of texts) for (const word of hitsIn(text)) found.add(word);
    return found.size;
  };
  const anyWordWillDo =
    kind === "IR_OR_QUERY" ||
    (kind === "IR_AND_OR_QUERY" && !table.rows.some((row) => score(row) === wanted.size));
  const needed = anyWordWillDo ? 1 : Math.max(1, wanted.size);
  return { score, matches: (row) => score(row) >= needed };
}
