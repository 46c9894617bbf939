import { distance } from "fastest-levenshtein";
import { DAY } from "../../core/clock.ts";
import { unique } from "../../core/words.ts";
import { fromStoredTime, type Row } from "../../servicenow/row.ts";
import { type Bag, bagOf, Frequencies } from "./bm25.ts";
import type { Term, Wording } from "./wording.ts";

export { bagOf, Frequencies } from "./bm25.ts";
export { questionIn, wordingOf } from "./wording.ts";

const CODE_EVIDENCE = 3;
const BODY_EVIDENCE = 0.5;
/** The coverage from which a match is called similar. Set on the tuning half of bench/similar-set.json. */
const MIN_COVERAGE = 0.35;
/** However long the wording, a handful of telling words in common is enough. */
const AMPLE_EVIDENCE = 6;
const MIN_SHARE_OF_BEST = 0.3;
const COMMON_NUMBER = /^(\d{3}|20\d\d)$/;
const SHORTEST_CORRECTED = 5;

export interface Match {
  row: Row;
  /** BM25, summed over the wordings. */
  score: number;
  /** The wording's own words that it shares. */
  words: string[];
  hasSameCi: boolean;
  /** The share of the wording's evidence that it holds. A score cannot say so, as some candidate is always the best. */
  coverage: number;
}

const openedAt = ({ row }: Match) => fromStoredTime(row.values.opened_at) || 0;

/** A word that no ticket has is taken as a slip for one that is a letter away. */
function corrected(wording: Wording, frequencies: Frequencies): Wording {
  return wording.map((term) => {
    const { key, isCode, isInTitle } = term;
    if (isCode || !isInTitle || key.length < SHORTEST_CORRECTED || frequencies.has(key)) return term;
    for (const known of frequencies.keys)
      if (known[0] === key[0] && Math.abs(known.length - key.length) < 2 && distance(known, key) === 1)
        return { ...term, key: known };
    return term;
  });
}

const isTellingCode = ({ isCode, key }: Term) => isCode && !COMMON_NUMBER.test(key);

/** Gives a measure of how much a ticket holds of one wording: of its title or of the whole, whichever is more. */
function coverageOf(wording: Wording, frequencies: Frequencies) {
  const terms = wording.filter(({ isPiece }) => !isPiece);
  const rarest = frequencies.rarity("");
  const evidenceOf = (term: Term) => {
    const place = term.isInTitle ? 1 : BODY_EVIDENCE;
    // A word that no ticket has may be filler, so it counts less against a match than a rare one counts for it.
    if (!frequencies.has(term.key)) return place * 0.7;
    return (isTellingCode(term) ? CODE_EVIDENCE : place) * Math.sqrt(frequencies.rarity(term.key) / rarest);
  };
  const weigh = (some: Term[]) => some.reduce((sum, term) => sum + evidenceOf(term), 0);
  const fewest = Math.max(1, Math.min(2, terms.length));
  const parts = [terms, terms.filter(({ isInTitle }) => isInTitle)].map((wanted) => ({
    wanted,
    whole: Math.min(weigh(wanted), AMPLE_EVIDENCE),
  }));
  return ({ counts }: Bag) =>
    Math.max(
      ...parts.map(({ wanted, whole }) => {
        const shared = wanted.filter(({ key }) => counts.has(key));
        // One ordinary word in common is chance.
        return shared.length >= fewest || shared.some(isTellingCode) ? weigh(shared) / (whole || 1) : 0;
      }),
    );
}

/** The candidates that share a word with any wording, by score. `sample` tells which words are common. */
export function score(wordings: Wording[], rows: Row[], context: { sample: Bag[]; ci?: string }): Match[] {
  const candidates = rows.map((row) => ({ row, bag: bagOf(row) }));
  const frequencies = new Frequencies(
    context.sample,
    candidates.map(({ bag }) => bag),
  );
  const questions = wordings.map((wording) => corrected(wording, frequencies));
  const measures = questions.map((wording) => coverageOf(wording, frequencies));
  const terms = questions
    .flat()
    .filter(({ isPiece }) => !isPiece)
    .sort((a, b) => frequencies.weight(b) - frequencies.weight(a));
  return candidates
    .map(({ row, bag }) => {
      const shared = terms.filter(({ key }) => bag.counts.has(key));
      const hasSameCi = Boolean(context.ci) && row.values.cmdb_ci === context.ci;
      // On the same CI, one word of the title is evidence enough.
      const isNeighbour = hasSameCi && shared.some((term) => term.isInTitle || isTellingCode(term));
      return {
        row,
        score: questions.reduce((sum, wording) => sum + frequencies.score(wording, bag), 0),
        words: unique(shared.map(({ written }) => written)),
        hasSameCi,
        coverage: Math.max(isNeighbour ? MIN_COVERAGE : 0, ...measures.map((measure) => measure(bag))),
      };
    })
    .filter((match) => match.score > 0)
    .sort((a, b) => b.score - a.score || openedAt(b) - openedAt(a));
}

/** The matches that are really alike, best first. The same CI adds 30% to a score, and being new up to 20%. */
export function bestOf(matches: Match[]): Match[] {
  const newest = Math.max(...matches.map(openedAt));
  const alike = matches
    .filter(({ coverage }) => coverage >= MIN_COVERAGE)
    .map((match) => {
      const recency = 1 + 0.2 / (1 + (newest - openedAt(match)) / (30 * DAY));
      return { ...match, score: match.score * recency * (match.hasSameCi ? 1.3 : 1) };
    })
    .sort((a, b) => b.score - a.score);
  const least = (alike[0]?.score ?? 0) * MIN_SHARE_OF_BEST;
  return alike.filter((match) => match.hasSameCi || match.score >= least);
}
