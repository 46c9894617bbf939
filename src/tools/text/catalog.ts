import { inQuotes, label, lines } from "../../output/quoting.ts";
import type { CatalogItem } from "../../records/catalog.ts";

const itemText = ({ name, short_description, url }: CatalogItem) =>
  `- ${label(name)}${short_description ? `, ${inQuotes(short_description)}` : ""}: ${url}`;

export const catalogText = (items: CatalogItem[]) =>
  items.length > 0
    ? lines("Order it on its form:", ...items.map(itemText))
    : "No catalog item matches. Try another word.";
