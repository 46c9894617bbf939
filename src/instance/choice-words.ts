// What people call the stock choices, where an instance's labels are in another language or wording.
import { fold } from "../core/words.ts";
import { withoutRank } from "./choices.ts";
import type { Choice, Field } from "./schema.ts";
import { AWAITING_CALLER, STATE } from "./stock.ts";

/** Words for one thing, folded: in English, Portuguese, Spanish, French and German. */
interface Meaning {
  words: string[];
  /** The value that it has in each field on a stock instance. */
  stock: Record<string, string>;
}

const meaning = (words: string, stock: Meaning["stock"]): Meaning => ({ words: words.split(", "), stock });

const MEANINGS = [
  meaning("new, novo, nuevo, nouveau, neu", { state: STATE.new }),
  meaning("in progress, work in progress, em andamento, en curso, en cours, in bearbeitung", {
    state: STATE.inProgress,
  }),
  meaning("on hold, em espera, en espera, en attente, zuruckgestellt", { state: STATE.onHold }),
  meaning("resolved, resolvido, resuelto, resolu, gelost", { state: STATE.resolved }),
  meaning("closed, encerrado, fechado, cerrado, ferme, geschlossen", { state: STATE.closed }),
  meaning("canceled, cancelled, cancelado, annule, abgebrochen", { state: STATE.canceled }),
  meaning("awaiting caller, awaiting user, aguardando solicitante", { hold_reason: AWAITING_CALLER }),
  meaning("awaiting problem, aguardando problema", { hold_reason: "3" }),
  meaning("awaiting vendor, aguardando fornecedor", { hold_reason: "4" }),
  meaning("awaiting change, aguardando mudanca", { hold_reason: "5" }),
  meaning("critical, critica, critico, critique, kritisch", { priority: "1" }),
  meaning("high, alta, alto, eleve, elevee, hoch", { priority: "2" }),
  meaning("moderate, medium, moderada, media, medio, moderee, moyen, mittel", { priority: "3" }),
  meaning("low, baixa, baixo, baja, bajo, faible, niedrig", { priority: "4" }),
  meaning("planning, planejada, planejamento, planificacion, planification, planung", { priority: "5" }),
];

const OPEN = /^(open|unresolved|(em )?abert[oa]s?|abiert[oa]s?|ouverte?s?|offen|apert[oi])$/;

export const meansOpen = (text: string) => OPEN.test(fold(text));

const plain = (text: string) => withoutRank(fold(text.replace(/(?<=\p{L})[_-]/gu, " ")));
const meaningOf = (text: string) => MEANINGS.find(({ words }) => words.includes(plain(text)));

/** The one choice whose label says the same as the text. It rests on the label alone, so a write may use it. */
export function translatedChoice({ choices = [] }: Field, text: string): Choice | undefined {
  const words = meaningOf(text)?.words ?? [plain(text)];
  const [only, other] = choices.filter(({ label }) => words.includes(plain(label)));
  return other ? undefined : only;
}

/** The choice with the value that the text has on a stock instance, unless its label is known to say something else. */
export function stockChoice({ name, choices = [] }: Field, text: string): Choice | undefined {
  const stock = meaningOf(text)?.stock[name];
  return choices.find(({ value, label }) => value === stock && !meaningOf(label));
}

const NEGATIONS = new Set(
  "no not non un without cannot t never unable nao sem sin pas sans nicht kein keine ohne senza niet geen zonder".split(
    " ",
  ),
);
const SHORTEST_TELLING_WORD = 3;

const wordsIn = (text: string): string[] => plain(text).match(/[\p{L}\p{M}\d]+/gu) ?? [];

/**
 * The one choice, of fully known lists, whose label holds every word of the text: "workaround" is "Workaround
 * provided". But "reproduced" is not "Not reproduced", nor is "high", a whole name elsewhere, "Very high".
 */
export function choiceByPart(fields: Field[], text: string): Choice | undefined {
  const words = wordsIn(text);
  const isTelling = words.some((word) => word.length >= SHORTEST_TELLING_WORD && !NEGATIONS.has(word));
  if (!isTelling || meaningOf(text) || meansOpen(text) || fields.some(({ choicesPartial }) => choicesPartial))
    return undefined;
  const [inFirst = [], ...inOthers] = fields.map(({ choices = [] }) =>
    choices.filter(({ label }) => words.every((word) => wordsIn(label).includes(word))),
  );
  // A label that two fields share is the first field's, as it is when given whole.
  const others = inOthers.flat().filter(({ label }) => !inFirst.some((choice) => choice.label === label));
  const [only, rival] = [...inFirst, ...others];
  if (!only || rival) return undefined;
  return wordsIn(only.label).some((word) => NEGATIONS.has(word) && !words.includes(word)) ? undefined : only;
}

export const meansMe = (text: string) => /^(me|myself|eu|eu mesm[oa]|moi|ich)$/.test(fold(text));

export const meansNobody = (text: string) => /^(nobody|no one|ninguem|nadie|niemand)$/.test(fold(text));
