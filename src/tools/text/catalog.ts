import { inQuotes, label } from "../../output/quoting.ts";
import type { CatalogItem } from "../../records/catalog.ts";

export const catalogItemText = ({ name, short_description, url }: CatalogItem) =>
  `- ${label(name)}${short_description ? `, ${inQuotes(short_description)}` : ""}: ${url}`;
