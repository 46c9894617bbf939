// Okapi BM25, with its usual constants. Search libraries take a word's rarity from the documents that they rank,
// and here those are only the few that the instance found for holding these very words.
import type { Row } from "../../servicenow/row.ts";
import { wordsIn } from "./vocabulary.ts";
import type { Term, Wording } from "./wording.ts";

const K1 = 1.2;
const B = 0.75;
/** How slowly a word's repeats in the wording stop counting. */
const K3 = 8;
const FIELD_WEIGHTS = { short_description: 2, description: 1, close_notes: 0.5 };
const CANDIDATE_WEIGHT = 0.1;

/** A text as weighted counts of its words' keys. */
export interface Bag {
  counts: Map<string, number>;
  length: number;
}

export function bagOf({ values, labels }: Row): Bag {
  const bag: Bag = { counts: new Map(), length: 0 };
  const add = (key: string, weight: number) => {
    bag.counts.set(key, (bag.counts.get(key) ?? 0) + weight);
    bag.length += weight;
  };
  for (const [field, weight] of Object.entries(FIELD_WEIGHTS))
    for (const { key } of wordsIn(values[field])) add(key, weight);
  for (const { key, isCode } of wordsIn(labels.cmdb_ci)) if (isCode) add(key, 1);
  return bag;
}

/**
 * How rare each word is on the instance, estimated from a sample that was drawn without regard to the wording.
 *
 * If 60 of 200 sampled tickets say "error", it is common. Neither "toner" nor "fuser" may be in the sample, and
 * then the candidates tell them apart. They were picked for holding the words, so each counts as a tenth of a ticket.
 */
export class Frequencies {
  readonly #holding = new Map<string, number>();
  readonly #size: number;
  readonly #meanLength: number;

  constructor(sample: Bag[], candidates: Bag[] = []) {
    let length = 0;
    const add = (bag: Bag, weight: number) => {
      for (const key of bag.counts.keys()) this.#holding.set(key, (this.#holding.get(key) ?? 0) + weight);
      length += bag.length * weight;
    };
    for (const bag of sample) add(bag, 1);
    for (const bag of candidates) add(bag, CANDIDATE_WEIGHT);
    this.#size = sample.length + candidates.length * CANDIDATE_WEIGHT;
    this.#meanLength = length / this.#size || 1;
  }

  get keys() {
    return this.#holding.keys();
  }

  has(key: string) {
    return this.#holding.has(key);
  }

  /** The inverse document frequency. */
  rarity(key: string): number {
    return Math.log((this.#size + 1) / ((this.#holding.get(key) ?? 0) + CANDIDATE_WEIGHT));
  }

  /** What a term can add to a score, and so how much it is worth searching for. */
  weight({ key, count }: Term): number {
    return (this.rarity(key) * count * (K3 + 1)) / (count + K3);
  }

  score(wording: Wording, { counts, length }: Bag): number {
    const saturation = K1 * (1 - B + (B * length) / this.#meanLength);
    return wording.reduce((sum, term) => {
      const count = counts.get(term.key);
      return count ? sum + (this.weight(term) * count * (K1 + 1)) / (count + saturation) : sum;
    }, 0);
  }
}
