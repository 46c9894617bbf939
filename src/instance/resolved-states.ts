// A resolved incident stays active, and no metadata that `itil` can read says which states mean resolved.
import { Failure, isRefusal, orFailure } from "../core/failure.ts";
import { fold } from "../core/words.ts";
import type { Api } from "../servicenow/api.ts";
import { allOf, anyOf, where } from "../servicenow/query/query.ts";
import { type Choice, fieldOf, type Schema } from "./schema.ts";
import { STATE } from "./stock.ts";

/** How such a label begins, in English, Portuguese, Spanish, French, German, Italian and Dutch, without accents. */
const RESOLVED =
  /^(resolved|solved|resolvid[oa]|solucionad[oa]|resuelt[oa]|resolue?|gelost|risolto|opgelost)\b/;
/** An incident in such a state can keep the time of its earlier resolution. */
const REOPENED = /re-?open|reabert|reabiert|rouvert|reouvert|wieder|riapert|heropen|reject|rejeit|rechaz/;
const ROWS_SAMPLED = 200;
const FEWEST_ROWS = 2;

const says = (pattern: RegExp, { label, untranslated = "" }: Choice) =>
  [label, untranslated].some((text) => pattern.test(fold(text)));

export const saysResolved = (choice: Choice) => says(RESOLVED, choice);

/** Those of the states in which every sampled active incident has a resolution time. */
async function resolvedByRows(api: Api, states: string[]): Promise<string[]> {
  if (states.length === 0) return [];
  const query = allOf(where("active", "=", "true"), anyOf("state", states));
  const page = await orFailure(
    api.list("incident", { query, fields: ["active", "state", "resolved_at"], limit: ROWS_SAMPLED }),
  );
  if (page instanceof Failure) {
    if (isRefusal(page)) return [];
    throw page;
  }
  return states.filter((state) => {
    const rows = page.rows.filter(({ values }) => values.state === state && values.active === "true");
    return rows.length >= FEWEST_ROWS && rows.every(({ values }) => values.resolved_at);
  });
}

/** The stock state comes first, as the first is the one that a resolution sets. Stock states cost no request. */
export async function learnResolvedStates(api: Api, schema: Schema): Promise<string[]> {
  const { choices = [], choicesPartial } = fieldOf(schema, "state");
  const stock: string[] = Object.values(STATE);
  const labelled = choices.filter((choice) => choice.value !== STATE.closed && saysResolved(choice));
  const unexplained = choices.filter(
    (choice) => !stock.includes(choice.value) && !labelled.includes(choice) && !says(REOPENED, choice),
  );
  const hasStock = choicesPartial || choices.some(({ value }) => value === STATE.resolved);
  const states = new Set([
    ...(hasStock ? [STATE.resolved] : []),
    ...labelled.map(({ value }) => value),
    ...(await resolvedByRows(
      api,
      unexplained.map(({ value }) => value),
    )),
  ]);
  return states.size > 0 ? [...states] : [STATE.resolved];
}
