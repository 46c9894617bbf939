import { allOf, type Term, where } from "../../../servicenow/query/query.ts";
import { isObject } from "../../../servicenow/row.ts";
import type { ProbeContext } from "./context.ts";
import { couldNotTell, failsIfRefused, holdsIf, type Probes } from "./probe.ts";

const ARTICLES = "/api/sn_km_api/knowledge/articles";

/** Few, as an article can hold megabytes of pasted pictures. */
const ARTICLES_READ = 3;

async function published({ reader }: ProbeContext, term: Term) {
  const query = allOf(where("workflow_state", "=", "published"), term);
  return (await reader.lookups.list("kb_knowledge", { query, fields: ["text"], limit: ARTICLES_READ })).rows;
}

/** A template's content comes as a list of sections, each with a label and a content. */
function hasText(section: unknown): boolean {
  const text = isObject(section) ? section.content : section;
  return typeof text === "string" && text !== "";
}

export const KNOWLEDGE_PROBES: Probes = {
  knowledge_api: {
    assumption: "The Knowledge API answers with a list of articles",
    run: ({ reader }) =>
      failsIfRefused(
        reader.lookups
          .endpoint(ARTICLES, { limit: 1 })
          .then((result) => holdsIf(isObject(result) && Array.isArray(result.articles), "no list came back")),
      ),
  },
  knowledge_text: {
    assumption: "The account may read the `text` of `kb_knowledge` articles",
    run: (context) =>
      failsIfRefused(
        published(context, where("text", "ISNOTEMPTY")).then((rows) => {
          if (rows.length === 0) return couldNotTell("no published article can be read");
          return holdsIf(
            rows.some(({ values }) => "text" in values),
            "the column is left out",
          );
        }),
      ),
  },
  knowledge_templates: {
    assumption: "The Knowledge API's `content` has a template article's fields filled in",
    async run(context) {
      const article = (await published(context, where("text", "ISEMPTY"))).find(
        ({ values }) => values.text === "",
      );
      if (!article) return couldNotTell("no published article has an empty text");
      const result = await context.reader.lookups.endpoint(
        `${ARTICLES}/${encodeURIComponent(article.id)}`,
        {},
      );
      if (!isObject(result) || result.template !== true) return couldNotTell("no template article was found");
      return holdsIf([result.content].flat().some(hasText), "the content is empty");
    },
  },
};
