import { invalid, isRefusal } from "../../core/failure.ts";
import type { Reader } from "../../records/reader.ts";
import { search } from "../../servicenow/query/query.ts";
import { isObject, unexpected } from "../../servicenow/row.ts";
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

export async function searchKnowledge(
  reader: Reader,
  { text, number, limit = 5 }: { text?: string; number?: string; limit?: number },
) {
  reader.metadata.prefetch();
  if (number && !text)
    return { articles: [await readArticle(reader, number)], warnings: reader.warnings.messages };
  if (number || !text) throw invalid("Give either `text` or `number`.");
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
  const articles = fromApi.length > 0 ? fromApi : await searchTable(reader, words, limit + 1);
  if (articles.length > limit)
    reader.warnings.add(
      "remark",
      `More articles match; ${limit < MAX_ARTICLES ? "raise `limit` or " : ""}add words.`,
    );
  return { articles: articles.slice(0, limit), warnings: reader.warnings.messages };
}
