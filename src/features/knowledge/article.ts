// What searching and reading share.
import { failedWith } from "../../core/failure.ts";
import { once } from "../../core/once.ts";
import { shorten } from "../../core/words.ts";
import type { Metadata } from "../../instance/metadata.ts";
import { type Row, toStoredTime } from "../../servicenow/row.ts";

export const STATUS_FIELDS = ["workflow_state", "valid_to", "sys_updated_on"];
export const FIELDS = ["number", "short_description", "text", "sys_class_name", ...STATUS_FIELDS];
export const ARTICLES = "/api/sn_km_api/knowledge/articles";
export const PUBLISHED = "published";
const MAX_SNIPPET = 240;

export interface Article {
  number: string;
  title: string;
  url: string;
  snippet?: string;
  markdown?: string;
  updated_on?: string;
}

/** The converter loads on first use, to keep start-up short. */
export const converter = once(() => import("../../output/html/markdown.ts"));

/** A pasted picture is stored in the text, and can be most of it. */
export const withoutPictures = (html: string) => html.replace(/(?<=["']data:image\/)[^"']+/g, "");

export async function snippetOf(html: string): Promise<string> {
  const whole = withoutPictures(html);
  const start = whole.slice(0, 10 * MAX_SNIPPET);
  const text = (await converter()).htmlToText(start);
  return shorten(start.length < whole.length ? `${text}…` : text, MAX_SNIPPET);
}

export const urlOf = (metadata: Metadata, number: string) =>
  `${metadata.origin}/kb_view.do?sysparm_article=${encodeURIComponent(number)}`;

export const isCurrent = (metadata: Metadata, { values }: Row) =>
  values.workflow_state === PUBLISHED &&
  !(values.valid_to && values.valid_to < toStoredTime(metadata.now()).slice(0, 10));

/** The API is an optional application, so the table stands in where it is absent or broken. */
export const isBroken = (error: unknown) => failedWith(error, "unavailable", "unexpected_response");

/** The API's texts are not always strings, and no other shape may pass for one. */
export const stringIn = (value: unknown) => (typeof value === "string" ? value.trim() : "");
