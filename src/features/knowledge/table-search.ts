import { fold } from "../../core/words.ts";
import { wordsOf } from "../../instance/references.ts";
import type { Lookups } from "../../records/lookups.ts";
import type { Reader } from "../../records/reader.ts";
import type { Page } from "../../servicenow/page.ts";
import { allOf, type Clause, search, type Term, where } from "../../servicenow/query/query.ts";
import type { Row } from "../../servicenow/row.ts";
import { type Article, FIELDS, isCurrent, PUBLISHED, stringIn, urlOf } from "./article.ts";

/** Some of the rows will have expired or be hidden. */
const ROWS_PER_ARTICLE = 3;
const WORD_IN_NO_ARTICLE = "zqxjkvwpfh";

const published = (lookups: Lookups, term: Term | Clause, limit: number) =>
  lookups.list("kb_knowledge", {
    query: allOf(where("workflow_state", "=", PUBLISHED), term),
    fields: FIELDS,
    limit,
  });

const hasMatches = ({ rows, total }: Page) => rows.length > 0 || Boolean(total);

/** Whether a row shows one of the words, allowing for another ending. */
function mentioning(words: string): (row: Row) => boolean {
  const stems = (fold(words).match(/[\p{L}\p{N}]{2,}/gu) ?? []).map((word) => word.slice(0, 5));
  return ({ values }) =>
    stems.some((stem) => fold(`${values.short_description} ${values.text}`).includes(stem));
}

/** The page that was read, and those of its rows that match. */
async function matching({ lookups, warnings }: Reader, words: string, size: number): Promise<[Page, Row[]]> {
  const mentions = mentioning(words);
  const indexed = await published(lookups, search("IR_AND_OR_QUERY", words), size);
  // The index also covers what a row does not show, such as a template's sections. But an instance that
  // drops the search returns arbitrary articles. A search for a made-up word shows which is the case.
  const isDropped =
    !indexed.rows.every(mentions) &&
    hasMatches(await published(lookups, search("IR_AND_OR_QUERY", WORD_IN_NO_ARTICLE), 1));
  if (hasMatches(indexed) && !isDropped) return [indexed, indexed.rows];
  if (isDropped)
    warnings.add(
      "unchecked",
      "The instance ignored the text search, so titles and bodies were searched for any of the words, unranked. The sections of template articles were not.",
    );
  const columns = isDropped ? ["short_description", "text"] : ["short_description"];
  const anyWord = wordsOf(words).flatMap((word) => columns.map((column) => where(column, "LIKE", word)));
  const page = await published(lookups, anyWord, size);
  return [page, page.rows.filter(mentions)];
}

/** Searches kb_knowledge itself, for instances where the Knowledge API is absent or finds nothing. */
export async function searchTable(reader: Reader, words: string, limit: number): Promise<Article[]> {
  const { metadata, warnings } = reader;
  const size = ROWS_PER_ARTICLE * limit;
  const [page, rows] = await matching(reader, words, size);
  const current = rows.filter((row) => isCurrent(metadata, row));
  const mayHaveMore = page.nextOffset !== null || (page.total === null && page.rows.length >= size);
  if (page.rows.length === 0 && page.total)
    warnings.add("hidden_rows", "Articles match, but this account may not read them.");
  else if (mayHaveMore && current.length < limit)
    warnings.add(
      "incomplete",
      `Only the first ${size} candidates were read, so other articles may match. Use rarer words.`,
    );
  return current.slice(0, limit).map(({ values: { number = "", short_description, text = "" } }) => ({
    number,
    title: stringIn(short_description),
    html: text,
    url: urlOf(metadata, number),
  }));
}
