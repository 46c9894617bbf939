/** What says whether the rest of a result can be relied on, most urgent first. A key of any tool may be here. */
const LEADING_KEYS = [
  "_dry_run",
  "_replayed",
  "_warnings",
  "warnings",
  "_understood",
  "_blockers",
  "_needs_approval",
  "number",
  "status",
  "error",
  "_changes",
  "changes",
  "results",
  "_unreadable",
  "unreadable",
  "partial",
  "note",
  "total",
  "next_cursor",
  "next_offset",
];

/**
 * The same keys and values, in another order. Some hosts give the model the structured result as JSON, where
 * "Not applied" would otherwise follow some eighty fields, and be the first thing lost if the host cuts it.
 */
export function outcomeFirst(value: object): Record<string, unknown> {
  const all: Record<string, unknown> = { ...value };
  if (Array.isArray(all.results)) all.results = all.results.map(outcomeFirst);
  const leading = LEADING_KEYS.filter((key) => key in all).map((key) => [key, all[key]]);
  return { ...Object.fromEntries(leading), ...all };
}
