// The Service Catalog API. It gives each person the items that they may order.
import { listed, quoted } from "../core/words.ts";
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

async function itemsFor(
  { lookups, metadata }: Reader,
  search: Record<string, string | number>,
): Promise<CatalogItem[]> {
  const result = await lookups.endpoint(CATALOG_ITEMS, search);
  if (!Array.isArray(result)) throw unexpected("no list of catalog items came back");
  return result.filter(isObject).map(({ sys_id, name, short_description }) => ({
    sys_id: asText(sys_id),
    name: asText(name),
    short_description: asText(short_description),
    url: formUrl(metadata.origin, asText(sys_id)),
  }));
}

/** People ask what there is as often as for one thing, so a search that finds nothing names some items. */
export async function searchCatalog(reader: Reader, text: string): Promise<CatalogItem[]> {
  const found = await itemsFor(reader, { sysparm_text: text, sysparm_limit: MAX_ITEMS });
  if (found.length > 0) return found;
  const some = await itemsFor(reader, { sysparm_limit: 2 * MAX_ITEMS });
  if (some.length > 0)
    reader.warnings.add(
      "remark",
      `No item matches these words. The catalog has, among others: ${listed(some.map(({ name }) => quoted(name)))}.`,
    );
  return [];
}
