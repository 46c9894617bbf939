import { Failure, isRefusal, orFailure } from "../../core/failure.ts";
import { quoted } from "../../core/words.ts";
import type { Named } from "../../instance/references.ts";
import type { Reader } from "../../records/reader.ts";
import { allOf, sorted, where } from "../../servicenow/query/query.ts";
import { isObject, isSysId, type Row, shown, toRow } from "../../servicenow/row.ts";
import {
  ARTICLES,
  type Article,
  FIELDS,
  isBroken,
  isCurrent,
  PUBLISHED,
  STATUS_FIELDS,
  stringIn,
  urlOf,
} from "./article.ts";
import { blockLinks, checkBlocks } from "./blocks.ts";
import { bodyOfColumns, bodyOfContent } from "./template.ts";

/** An article is named by its number or, where two share one, by its sys_id. */
function spelling(typed: string): string {
  const lower = typed.trim().toLowerCase();
  return isSysId(lower) ? lower : lower.toUpperCase();
}

const isNamed = ({ id, values }: Row, wanted: string) =>
  id === wanted || values.number?.toUpperCase() === wanted;

/** Its `text` is empty if the body came in a shape that cannot be read. */
async function articleFromApi({ metadata, lookups }: Reader, wanted: string): Promise<Row | undefined> {
  if (!/^\w+$/.test(wanted)) return undefined;
  const answer = await lookups
    .endpoint(`${ARTICLES}/${wanted}`, { fields: STATUS_FIELDS.join(",") })
    .catch((error) => {
      if (!isRefusal(error) && !isBroken(error)) throw error;
    });
  if (!isObject(answer)) return undefined;
  const { sys_id, number, short_description, content, fields } = answer;
  const row = toRow({
    ...(isObject(fields) && fields),
    sys_id,
    number,
    short_description,
    text: bodyOfContent(content),
  });
  return isNamed(row, wanted) && isCurrent(metadata, row) ? row : undefined;
}

/** Versions of an article share its number, and only one of them is published. Two that are, are two articles. */
async function currentVersion({ metadata, lookups }: Reader, wanted: string, fields = FIELDS): Promise<Row> {
  const page = await lookups.list("kb_knowledge", {
    query: sorted(allOf(where(isSysId(wanted) ? "sys_id" : "number", "=", wanted)), "-sys_updated_on"),
    fields,
    limit: 30,
  });
  const versions = page.rows.filter((row) => isNamed(row, wanted));
  const current = versions.filter((version) => isCurrent(metadata, version));
  if (current.length > 1) {
    const titles = current.map((each) => `${quoted(shown(each, "short_description"))} (sys_id ${each.id})`);
    throw new Failure(
      "ambiguous",
      `More than one published article has the number ${wanted}: ${titles.join("; ")}. Give the sys_id of the right one in place of the number.`,
    );
  }
  const [row] = current;
  if (!row) {
    const [latest] = versions;
    const state =
      latest && (latest.values.workflow_state === PUBLISHED ? "expired" : shown(latest, "workflow_state"));
    throw new Failure(
      "not_found",
      `There is no published article ${quoted(wanted)} that this account can read${state ? `: it is ${quoted(state)}` : ""}. Search with \`text\`.`,
    );
  }
  return row;
}

export async function publishedArticle(reader: Reader, typed: string): Promise<Named> {
  const { id, values } = await currentVersion(reader, spelling(typed));
  return { id, name: values.number ?? id };
}

async function articleFromTable(reader: Reader, wanted: string): Promise<Row> {
  const { lookups, warnings } = reader;
  const row = await currentVersion(reader, wanted);
  warnings.add(
    "incomplete",
    "The Knowledge API did not give this article, so any shared blocks in it may be missing; the link has them.",
  );
  const columns = await orFailure(lookups.templateColumns(row));
  if (!(columns instanceof Failure))
    return { ...row, values: { ...row.values, text: (row.values.text ?? "") + bodyOfColumns(columns) } };
  warnings.add("unreadable", "The fields of the article's template are unreadable; open the link.");
  return row;
}

async function findArticle(reader: Reader, wanted: string): Promise<Row> {
  // The API gives one article for a number, so only the table can tell that there are two.
  const [fromApi, fromTable, links] = await Promise.all([
    articleFromApi(reader, wanted),
    orFailure(currentVersion(reader, wanted, ["number", "short_description", ...STATUS_FIELDS])),
    blockLinks(reader, wanted),
  ]);
  if (fromTable instanceof Failure && fromTable.code === "ambiguous") throw fromTable;
  if (fromApi?.values.text) {
    checkBlocks(reader, fromApi, links);
    return fromApi;
  }
  return articleFromTable(reader, wanted).catch((error) => {
    if (fromApi && isRefusal(error)) return fromApi;
    throw error;
  });
}

export async function readArticle(reader: Reader, typed: string): Promise<Article> {
  const wanted = spelling(typed);
  const row = await findArticle(reader, wanted);
  return {
    number: row.values.number ?? wanted,
    title: stringIn(row.values.short_description),
    html: row.values.text ?? "",
    updated_on: row.values.sys_updated_on,
    url: urlOf(reader.metadata, wanted),
  };
}
