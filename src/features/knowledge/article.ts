// What searching and reading share.

import { failedWith } from "../../core/failure.ts";
import type { Metadata } from "../../instance/metadata.ts";
import { isSysId, type Row, toStoredTime } from "../../servicenow/row.ts";

export const STATUS_FIELDS = ["workflow_state", "valid_to", "sys_updated_on"];
export const FIELDS = ["number", "short_description", "text", "sys_class_name", ...STATUS_FIELDS];
export const ARTICLES = "/api/sn_km_api/knowledge/articles";
export const PUBLISHED = "published";

export interface Article {
  number: string;
  title: string;
  url: string;
  /** The body, or in a search perhaps only the Knowledge API's extract of it. */
  html: string;
  updated_on?: string;
}

export const urlOf = (metadata: Metadata, number: string) =>
  `${metadata.origin}/kb_view.do?${isSysId(number) ? "sys_kb_id" : "sysparm_article"}=${encodeURIComponent(number)}`;

export const isCurrent = (metadata: Metadata, { values }: Row) =>
  values.workflow_state === PUBLISHED &&
  !(values.valid_to && values.valid_to < toStoredTime(metadata.now()).slice(0, 10));

/** The API is an optional application, so the table stands in where it is absent or broken. */
export const isBroken = (error: unknown) => failedWith(error, "unavailable", "unexpected_response");

/** The Knowledge API can give an object or null where text is expected. That counts as empty. */
export const stringIn = (value: unknown) => (typeof value === "string" ? value.trim() : "");
