import type { RoutedField, Suggestion } from "../../core/triage-results.ts";
import { shown } from "../../servicenow/row.ts";
import type { Match } from "./similar-rank.ts";

export const VOTERS = 10;
const CONFIDENT_SHARE = 0.7;
/** One incident may have been misrouted, however well it matches. */
const FEWEST_FOR_CONFIDENCE = 2;

/** Less than a look-alike needs, since the voters' agreement is evidence too. */
const LEAST_COVERAGE = 0.2;

export const isRelevant = ({ coverage }: Match) => coverage >= LEAST_COVERAGE;

const weightOf = (matches: Match[]) => matches.reduce((sum, { score }) => sum + score ** 2, 0);

/**
 * Where the voters ended up, best first (weighted k-nearest neighbours). Each counts by its score squared, so one
 * close match outweighs several loose ones: with scores of 20, 10 and 10, the first has 400 of 600.
 *
 * A voter whose field is empty still counts in the whole, or a CI that one in ten has would get a share of 1.
 * `eligible` are those whose value may be suggested.
 */
export function vote(field: RoutedField, voters: Match[], eligible = voters): Suggestion[] {
  const camps = new Map<string, Match[]>();
  for (const voter of eligible) {
    const value = voter.row.values[field];
    if (value) camps.set(value, [...(camps.get(value) ?? []), voter]);
  }
  return [...camps]
    .sort(([, a], [, b]) => weightOf(b) - weightOf(a))
    .map(([value, camp]) => {
      const share = weightOf(camp) / weightOf(voters);
      // A share says only that the voters agree. They must also resemble the wording.
      const isStrong = camp.length >= FEWEST_FOR_CONFIDENCE && camp.some(isRelevant);
      return {
        value,
        label: camp.map(({ row }) => shown(row, field))[0] ?? value,
        share: Math.round(share * 100) / 100,
        confident: share >= CONFIDENT_SHARE && isStrong,
        examples: camp.map(({ row }) => row.values.number ?? row.id),
      };
    });
}
