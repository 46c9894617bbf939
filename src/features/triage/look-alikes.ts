import { startInBackground } from "../../core/failure.ts";
import type { Brief } from "../../core/results.ts";
import { BRIEF_FIELDS, briefOf } from "../../records/brief.ts";
import type { Reader } from "../../records/reader.ts";
import { openConditions } from "../../records/states.ts";
import { allOf } from "../../servicenow/query/query.ts";
import type { Planned } from "../../tables/planned.ts";
import { plannedValue } from "../../tables/planned.ts";
import { fetchCandidates, newestFirst, withAnyOf } from "./candidates.ts";
import { ranking } from "./subject.ts";

const MAX_MENTIONED = 3;

/**
 * Starts a search for open incidents that resemble a new one, to run beside its create. The function that is
 * returned gives them, leaving out the new incident itself. It is a courtesy, so a failure gives none.
 */
export function searchLookAlikes(
  { incidents, policy, metadata }: Reader,
  plan: Planned[],
): (newId: string) => Promise<Brief[]> {
  const searching = startInBackground(
    ranking().then(async ({ wordingOf }) => {
      const wording = wordingOf(
        plannedValue(plan, "short_description") ?? "",
        plannedValue(plan, "description"),
      );
      if (wording.length === 0) return { wording, rows: [] };
      const codesFirst = wording.toSorted((a, b) => Number(b.isCode) - Number(a.isCode));
      await metadata.schema();
      const open = withAnyOf(policy, allOf(...openConditions(metadata)), codesFirst, !policy.hidesAnyField);
      const fields = [...BRIEF_FIELDS, "opened_at", "cmdb_ci"];
      const { rows } = await fetchCandidates(incidents, [newestFirst(policy, open)], fields);
      return { wording, rows };
    }),
  );
  return (newId) =>
    Promise.all([searching, ranking()])
      .then(([{ wording, rows }, { bestOf, score, wordingOf }]) => {
        const others = rows.filter(({ id }) => id !== newId);
        // A create is not worth a request for a sample, so the candidates alone say which words are rare.
        const matches = bestOf(score([wording], others, { sample: [], ci: plannedValue(plan, "cmdb_ci") }));
        // Among a few candidates every word seems rare, so words that a description happens to share are not enough.
        const isTelling = ({ row, words, hasSameCi }: (typeof matches)[number]) =>
          hasSameCi ||
          wording.some(({ isCode, written }) => isCode && words.includes(written)) ||
          wordingOf(row.values.short_description ?? "").some(({ key }) =>
            wording.some((term) => term.key === key),
          );
        return matches
          .filter(isTelling)
          .slice(0, MAX_MENTIONED)
          .map(({ row }) => briefOf(row));
      })
      .catch(() => []);
}
