import { withoutMarkers } from "../../core/secrets/marker.ts";
import { masked } from "../../core/secrets/mask.ts";
import { gistOf } from "./gist.ts";
import { type Word, wordsIn } from "./vocabulary.ts";

const TITLE_WEIGHT = 2;

export interface Term extends Word {
  /** Every way in which the wording writes it. */
  forms: string[];
  /** How often it occurs, the title counting twice. */
  count: number;
  isInTitle: boolean;
}

/** One wording of what is looked for: its distinct words, those of the title first. */
export type Wording = Term[];

/** The words are searched for and shown one by one, when nothing would tell that one of them is a password. */
const withoutSecrets = (text: string) => withoutMarkers(masked(text), " ");

export function wordingOf(title: string, body = ""): Wording {
  const terms = new Map<string, Term>();
  const add = (word: Word, isInTitle: boolean) => {
    const term = terms.get(word.key) ?? { ...word, forms: [], count: 0, isInTitle };
    if (term.isPiece && !word.isPiece) Object.assign(term, word);
    if (!term.forms.some((form) => form.toLowerCase() === word.written.toLowerCase()))
      term.forms.push(word.written);
    term.count += isInTitle ? TITLE_WEIGHT : 1;
    terms.set(word.key, term);
  };
  for (const word of wordsIn(withoutSecrets(title))) add(word, true);
  for (const word of wordsIn(withoutSecrets(body))) add(word, false);
  return [...terms.values()];
}

/** The first line that says anything is taken as the title. */
export function questionIn(text: string): Wording {
  const [title = "", ...body] = gistOf(text).split("\n");
  return wordingOf(title, body.join("\n"));
}
