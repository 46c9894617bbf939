// Known outages, as a status page would give them: what is down and since when, and no ticket.

import { DAY } from "../../core/clock.ts";
import { Failure } from "../../core/failure.ts";
import { fold } from "../../core/words.ts";
import { readLinkedRows } from "../../records/linked-rows.ts";
import type { Reader } from "../../records/reader.ts";
import { allOf, sorted, where } from "../../servicenow/query/query.ts";
import { fromStoredTime, shown, toStoredTime } from "../../servicenow/row.ts";

const MAX_OUTAGES = 50;

export interface KnownOutage {
  name: string;
  type: string;
  begin: string;
  /** Whether its name or description has one of the words that were asked about. */
  matches: boolean;
}

/** All that are going on, since people rarely call a service what the CMDB does. Those that fit the words come first. */
export async function knownOutages({ lookups, metadata }: Reader, text: string): Promise<KnownOutage[]> {
  const now = toStoredTime(await metadata.currentTime());
  const query = sorted(
    allOf([where("end", "ISEMPTY"), where("end", ">", toStoredTime(fromStoredTime(now) - DAY))]),
    "-begin",
  );
  const fields = ["cmdb_ci", "type", "begin", "end", "short_description"];
  const { rows, isPartial } = await readLinkedRows(lookups, "cmdb_ci_outage", {
    query,
    fields,
    limit: MAX_OUTAGES,
  });
  const current = rows.filter(({ values: { begin, end } }) => begin && begin <= now && (!end || end > now));
  if (isPartial && current.length === 0)
    throw new Failure("forbidden", "Not all outages can be read, so it cannot be told whether there is one.");
  const words = fold(text)
    .split(" ")
    .filter((word) => word.length > 2);
  return current
    .map((row) => ({
      name: shown(row, "cmdb_ci"),
      type: shown(row, "type"),
      begin: row.values.begin ?? "",
      matches: words.some((word) =>
        fold(`${shown(row, "cmdb_ci")} ${row.values.short_description}`).includes(word),
      ),
    }))
    .sort((a, b) => Number(b.matches) - Number(a.matches));
}
