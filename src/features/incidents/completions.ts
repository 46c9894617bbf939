import { fold } from "../../core/words.ts";
import { DIRECTORIES } from "../../instance/references.ts";
import type { Reader } from "../../records/reader.ts";
import { allOf, sorted, where } from "../../servicenow/query/query.ts";

const MAX_SUGGESTIONS = 20;

export async function completeNumber({ incidents }: Reader, typed: string): Promise<string[]> {
  const start = typed.trim().toUpperCase();
  if (!/^[\p{L}\d_-]{0,40}$/u.test(start)) return [];
  const query = sorted(allOf(...(start ? [where("number", "STARTSWITH", start)] : [])), "-number");
  const { rows } = await incidents.find({ query, fields: ["number"], limit: MAX_SUGGESTIONS });
  return rows.map(({ values }) => values.number ?? "").filter((number) => number.startsWith(start));
}

export async function completeGroup({ lookups, policy }: Reader, typed: string): Promise<string[]> {
  const scope = await policy.groups();
  if (scope) return scope.map(({ name }) => name).filter((name) => fold(name).includes(fold(typed)));
  const { rows } = await lookups.partialMatches(DIRECTORIES.group, typed);
  return rows.slice(0, MAX_SUGGESTIONS).map(({ values }) => values.name ?? "");
}
