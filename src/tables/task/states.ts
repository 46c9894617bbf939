// One stored state means different things in different classes, and an instance can change them all.

import { Failure, orFailure } from "../../core/failure.ts";
import { fold, unique } from "../../core/words.ts";
import { matchChoices } from "../../instance/choices.ts";
import type { Choice } from "../../instance/schema.ts";
import { fieldOf } from "../../instance/schema.ts";
import { unredacted } from "../../policy/redaction.ts";
import type { Reader } from "../../records/reader.ts";
import { otherTask } from "../../records/spec.ts";
import { allOf, sorted, where } from "../../servicenow/query/query.ts";
import { asText } from "../../servicenow/row.ts";
import { oncePerCall } from "../once-per-call.ts";
import type { Planned } from "../planned.ts";

const SAMPLE = 50;

/** The states of a class's latest finished records, the commonest first. The dictionary has them, but is closed to `itil`. */
const endStates = oncePerCall(async ({ recordsOf }: Reader, table: string): Promise<string[]> => {
  const query = sorted(allOf(where("active", "=", "false")), "-sys_updated_on");
  const page = await orFailure(
    recordsOf(otherTask(table)).find({
      query,
      expected: allOf(),
      fields: ["state", "active"],
      limit: SAMPLE,
    }),
  );
  const rows = page instanceof Failure ? [] : page.rows.map((row) => unredacted(row).values);
  const states = rows.flatMap(({ state, active }) => (state && active === "false" ? [state] : []));
  const count = (state: string) => states.filter((other) => other === state).length;
  return unique(states).sort((a, b) => count(b) - count(a));
});

/** How ends are labelled in English, Portuguese, Spanish, French and German. */
const END_LABEL =
  /^(closed|cancel|complete|encerrad|conclui|fechad|cerrad|complet|ferme|termine|geschlossen|abgeschlossen)/;
const UNSUCCESSFUL = /incomplet|skip|ignor|cancel|nao |not |omit|unvoll|ubersprung/;
const HOLD_LABEL = /^(pending|on hold|pendente|em espera|pendiente|en attente|ausstehend)$/;

export async function endsTask(
  reader: Reader,
  table: string,
  { value, label = "" }: Planned,
): Promise<boolean> {
  return END_LABEL.test(fold(label)) || (await endStates(reader, table)).includes(asText(value));
}

/** The stored state for "close it" or "hold it", which fit several labels or none. Other words are left as they are. */
export async function stateMeant(reader: Reader, table: string, typed: string): Promise<string> {
  const word = fold(typed);
  const field = fieldOf(await reader.metadata.schema(table), "state");
  const { choices = [] } = field;
  if (matchChoices(field, typed).length > 0) return typed;
  let meant: Choice[] = [];
  if (
    /^(close|closed|complete|completed|done|fulfil+ed|finished|encerrad[oa]|fechad[oa]|concluid[oa])$/.test(
      word,
    )
  ) {
    const ends = await endStates(reader, table);
    const isEnd = ({ value, label }: Choice) => ends.includes(value) || END_LABEL.test(fold(label));
    meant = choices.filter((choice) => isEnd(choice) && !UNSUCCESSFUL.test(fold(choice.label)));
  } else if (/^((on )?hold|pending|waiting|em espera)$/.test(word))
    meant = choices.filter(({ label }) => HOLD_LABEL.test(fold(label)));
  const [only, other] = meant;
  return only && !other ? only.value : typed;
}
