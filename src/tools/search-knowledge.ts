import * as z from "zod";
import { counted } from "../core/words.ts";
import type { Article } from "../features/knowledge/article.ts";
import { MAX_ARTICLES, searchKnowledge } from "../features/knowledge/knowledge.ts";
import { uncutMarkdown } from "../features/knowledge/read.ts";
import { blockQuote, inQuotes, label, lines, paragraphs, warningLines } from "../output/quoting.ts";
import { OBJECTS, output, TEXTS } from "./outputs.ts";
import { name } from "./parameters.ts";
import { defineTool } from "./tool.ts";

function articleText(article: Article): string {
  const { number, title, snippet, updated_on, url } = article;
  const body = uncutMarkdown.get(article) ?? snippet;
  return lines(
    `${label(number)} ${inQuotes(title)}${updated_on ? `, updated ${label(updated_on.slice(0, 10))}` : ""}`,
    body && blockQuote(body),
    url,
  );
}

export const searchKnowledgeTool = defineTool({
  name: "search_knowledge",
  title: "Search knowledge articles",
  effect: "read",
  description:
    "Search published knowledge articles, or read one in full. For past incidents use find_similar_incidents.",
  input: {
    text: name().optional().describe("Words to search for"),
    number: name().optional().describe("Or one article's number, to read it"),
    limit: z.int().min(1).max(MAX_ARTICLES).optional().describe("Default 5, at most 20"),
  },
  output: output({ articles: OBJECTS, warnings: TEXTS }),
  run: (given, call) => searchKnowledge(call, given),
  render({ articles, warnings }, _view, { number }) {
    const headline =
      articles.length > 0
        ? `${counted(articles.length, "published article")}. Excerpts may stop short; pass a \`number\` to read one whole.`
        : "No published article that this account can read matches.";
    return paragraphs(lines(!number && headline, warningLines(warnings)), ...articles.map(articleText));
  },
});
