import { Failure, isRefusal, orFailure } from "../../core/failure.ts";
import { quoted } from "../../core/words.ts";
import type { Named } from "../../instance/references.ts";
import type { Reader } from "../../records/reader.ts";
import { allOf, sorted, where } from "../../servicenow/query/query.ts";
import { isObject, type Row, shown, toRow } from "../../servicenow/row.ts";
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
import { bodyOfColumns, bodyOfContent } from "./template.ts";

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
  return row.values.number?.toUpperCase() === wanted && isCurrent(metadata, row) ? row : undefined;
}

/** Versions of an article share its number. */
async function currentVersion({ metadata, lookups }: Reader, wanted: string): Promise<Row> {
  const page = await lookups.list("kb_knowledge", {
    query: sorted(allOf(where("number", "=", wanted)), "-sys_updated_on"),
    fields: FIELDS,
    limit: 30,
  });
  const versions = page.rows.filter(({ values }) => values.number?.toUpperCase() === wanted);
  const row = versions.find((version) => isCurrent(metadata, version));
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
  const number = typed.trim().toUpperCase();
  return { id: (await currentVersion(reader, number)).id, name: number };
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
  const fromApi = await articleFromApi(reader, wanted);
  if (fromApi?.values.text) return fromApi;
  return articleFromTable(reader, wanted).catch((error) => {
    if (fromApi && isRefusal(error)) return fromApi;
    throw error;
  });
}

export async function readArticle(reader: Reader, typed: string): Promise<Article> {
  const wanted = typed.trim().toUpperCase();
  const row = await findArticle(reader, wanted);
  return {
    number: wanted,
    title: stringIn(row.values.short_description),
    html: row.values.text ?? "",
    updated_on: row.values.sys_updated_on,
    url: urlOf(reader.metadata, wanted),
  };
}
