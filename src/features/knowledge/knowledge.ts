import { invalid, isRefusal } from "../../core/failure.ts";
import { parseIdentifier } from "../../records/input/identifier.ts";
import type { Reader } from "../../records/reader.ts";
import { search } from "../../servicenow/query/query.ts";
import { isObject, unexpected } from "../../servicenow/row.ts";
import { ranking } from "../triage/subject.ts";
import { ARTICLES, type Article, isBroken, stringIn, urlOf } from "./article.ts";
import { readArticle } from "./read.ts";
import { searchTable } from "./table-search.ts";

export const MAX_ARTICLES = 20;

async function searchApi({ metadata, lookups }: Reader, words: string, limit: number): Promise<Article[]> {
  const result = await lookups.endpoint(ARTICLES, { query: words, limit });
  if (!isObject(result) || !Array.isArray(result.articles)) throw unexpected("no list of articles came back");
  return result.articles.filter(isObject).map(({ number, title, snippet }) => ({
    number: stringIn(number),
    title: stringIn(title),
    html: stringIn(snippet),
    url: urlOf(metadata, stringIn(number)),
  }));
}

const WORDS_OF_INCIDENT = 10;

/** A search for any of ten words finds something in most knowledge bases, so an article must share more than a stray one. */
async function searchForIncident(reader: Reader, typed: string, limit: number): Promise<Article[]> {
  const [{ values }, { wordingOf }] = await Promise.all([
    reader.incidents.locate(parseIdentifier(typed, reader.metadata.origin), [
      "short_description",
      "description",
    ]),
    ranking(),
  ]);
  const terms = wordingOf(values.short_description ?? "", values.description)
    .filter(({ isPiece }) => !isPiece)
    .slice(0, WORDS_OF_INCIDENT);
  if (terms.length === 0) throw invalid("The incident has no readable word to search for. Give `text`.");
  const text = terms.map(({ written }) => written).join(" ");
  reader.warnings.add("assumed", `Searched for the incident's words: ${text}.`);
  const sharedWith = (wording: { key: string }[]) =>
    terms.filter(({ key }) => wording.some((word) => word.key === key));
  const fits = ({ title, html }: Article) =>
    sharedWith(wordingOf(title)).some(({ isInTitle }) => isInTitle) ||
    sharedWith(wordingOf(title, html)).length > 1;
  return (await searchWords(reader, text, MAX_ARTICLES)).filter(fits).slice(0, limit + 1);
}

/** Gives up to one more than `limit`, which shows that there are more. */
async function searchWords(reader: Reader, text: string, limit: number): Promise<Article[]> {
  const { words } = search("IR_AND_OR_QUERY", text);
  if (!/[\p{L}\p{N}]/u.test(words)) throw invalid("`text` holds no word to search for.");
  const fromApi = await searchApi(reader, words, limit + 1).catch((error) => {
    if (isBroken(error))
      reader.warnings.add(
        "unchecked",
        "The Knowledge API failed, so the table was searched, with a cruder ranking.",
      );
    else if (!isRefusal(error)) throw error;
    return [];
  });
  return fromApi.length > 0 ? fromApi : searchTable(reader, words, limit + 1);
}

export async function searchKnowledge(
  reader: Reader,
  {
    text,
    number,
    identifier,
    limit = 5,
  }: { text?: string; number?: string; identifier?: string; limit?: number },
) {
  reader.metadata.prefetch();
  if ([text, number, identifier].filter(Boolean).length !== 1)
    throw invalid("Give either `text` or `number`, or an incident as `identifier`.");
  if (number) return { articles: [await readArticle(reader, number)], warnings: reader.warnings.messages };
  const articles = await (identifier
    ? searchForIncident(reader, identifier, limit)
    : searchWords(reader, text ?? "", limit));

  if (articles.length > limit)
    reader.warnings.add(
      "remark",
      `More articles match; ${limit < MAX_ARTICLES ? "raise `limit` or " : ""}add words.`,
    );
  return { articles: articles.slice(0, limit), warnings: reader.warnings.messages };
}
