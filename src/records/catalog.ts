// The Service Catalog API. It gives each person the items that they may order.
import { asText, isObject, unexpected } from "../servicenow/row.ts";
import type { Reader } from "./reader.ts";

export const CATALOG_ITEMS = "/api/sn_sc/servicecatalog/items";

const MAX_ITEMS = 5;

/** The form in the portal, which is where most people have access to it. */
export const formUrl = (origin: string, sysId: string) =>
  `${origin}/sp?id=sc_cat_item&sys_id=${encodeURIComponent(sysId)}`;

export interface CatalogItem {
  sys_id: string;
  name: string;
  short_description: string;
  url: string;
}

export async function searchCatalog({ lookups, metadata }: Reader, text: string): Promise<CatalogItem[]> {
  const result = await lookups.endpoint(CATALOG_ITEMS, { sysparm_text: text, sysparm_limit: MAX_ITEMS });
  if (!Array.isArray(result)) throw unexpected("no list of catalog items came back");
  return result.filter(isObject).map(({ sys_id, name, short_description }) => ({
    sys_id: asText(sys_id),
    name: asText(name),
    short_description: asText(short_description),
    url: formUrl(metadata.origin, asText(sys_id)),
  }));
}
