import * as z from "zod";
import type { Warnings } from "../core/warnings.ts";
import { counted, shorten } from "../core/words.ts";
import type { Article } from "../features/knowledge/article.ts";
import { MAX_ARTICLES, searchKnowledge } from "../features/knowledge/knowledge.ts";
import { articleMarkdown, articleSnippet } from "../output/articles.ts";
import type { Output } from "../output/output.ts";
import { blockQuote, inQuotes, label, lines, paragraphs, warningLines } from "../output/quoting.ts";
import { OBJECTS, output, TEXTS } from "./outputs.ts";
import { identifier, name } from "./parameters.ts";
import { defineTool } from "./tool.ts";

/** The structured result stops here. The text goes on, in parts. */
const MAX_MARKDOWN = 40_000;

type ConvertedArticle = Omit<Article, "html"> & { snippet?: string; markdown?: string };

async function withSnippet(output: Output, { html, ...article }: Article): Promise<ConvertedArticle> {
  return { ...article, snippet: await articleSnippet(output, html) };
}

async function withMarkdown(warnings: Warnings, { html, ...article }: Article): Promise<ConvertedArticle> {
  const markdown = await articleMarkdown(html, warnings);
  if (markdown.length > MAX_MARKDOWN)
    warnings.add(
      "incomplete",
      "The article is too long for `markdown`, which is cut; the text result and the link have the rest.",
    );
  return { ...article, markdown };
}

function articleText({ number, title, snippet, markdown, updated_on, url }: ConvertedArticle): string {
  const body = markdown ?? snippet;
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
  description: "Search published knowledge articles, or read one in full. ",
  input: {
    text: name().optional().describe("Words to search for"),
    number: name().optional().describe("Or one article's number, to read it"),
    identifier: identifier().optional().describe("Or an incident to fit"),
    limit: z.int().min(1).max(MAX_ARTICLES).optional().describe("Default 5"),
  },
  output: output({ articles: OBJECTS, warnings: TEXTS }),
  async run(given, call, output) {
    const { articles, warnings } = await searchKnowledge(call, given);
    const converted = articles.map((article) =>
      given.number ? withMarkdown(call.warnings, article) : withSnippet(output, article),
    );
    return { articles: await Promise.all(converted), warnings };
  },
  forPrograms: ({ articles, warnings }) => ({
    articles: articles.map((article) =>
      article.markdown ? { ...article, markdown: shorten(article.markdown, MAX_MARKDOWN) } : article,
    ),
    warnings,
  }),
  render({ articles, warnings }, _view, { number }) {
    const headline =
      articles.length > 0
        ? `${counted(articles.length, "published article")}. Excerpts may stop short; pass a \`number\` to read one whole.`
        : "No published article that this account can read matches.";
    return paragraphs(lines(!number && headline, warningLines(warnings)), ...articles.map(articleText));
  },
});
