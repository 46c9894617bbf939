// An article can embed shared blocks, and nothing says that the Knowledge API fills them in.

import { Failure, orFailure } from "../../core/failure.ts";
import { counted } from "../../core/words.ts";
import type { Reader } from "../../records/reader.ts";
import { allOf, where } from "../../servicenow/query/query.ts";
import type { Row } from "../../servicenow/row.ts";
import { isSysId } from "../../servicenow/row.ts";

const MAX_LINKS = 200;
const BLOCK_TEXT = "knowledge_block.text";

/** The links from an article, in any version, to its blocks. There are none where blocks are off or closed. */
export async function blockLinks({ lookups }: Reader, numberOrId: string): Promise<Row[]> {
  const article = where(isSysId(numberOrId) ? "knowledge" : "knowledge.number", "=", numberOrId);
  const page = await orFailure(
    lookups.list("m2m_kb_to_block_history", {
      query: allOf(article, where("block_state", "=", "published")),
      fields: ["knowledge", "block_state", BLOCK_TEXT],
      limit: MAX_LINKS,
    }),
  );
  return page instanceof Failure ? [] : page.rows.filter(({ values }) => values.block_state === "published");
}

const lettersOf = (html = "") => html.replace(/<[^<>]*>|&#?\w+;|[^\p{L}\p{N}]/gu, "");

/** A missing block is not added here: it may be left out because it is meant for other readers. */
export function checkBlocks({ warnings }: Reader, article: Row, links: Row[]) {
  const body = lettersOf(article.values.text);
  const missing = links.filter(
    ({ values }) => values.knowledge === article.id && !body.includes(lettersOf(values[BLOCK_TEXT])),
  );
  if (missing.length > 0)
    warnings.add(
      "incomplete",
      `This text lacks ${counted(missing.length, "shared block")} of the article; the link has those that are meant for you.`,
    );
}
