// The `waiting_on` filter: whether an incident waits for the desk or for its caller.
import { invalid } from "../../core/failure.ts";
import { counted, fold, unique } from "../../core/words.ts";
import { type Choice, fieldOf, lacksField } from "../../instance/schema.ts";
import { AWAITING_CALLER, STATE } from "../../instance/stock.ts";
import { anyOf, type Clause, narrowed, type Query, where } from "../../servicenow/query/query.ts";
import { type Row, shown } from "../../servicenow/row.ts";
import type { Context } from "../context.ts";
import { CLOCK_FIELDS, readJournal } from "../journal/read.ts";
import type { Reader } from "../reader.ts";
import { allRows } from "../scan.ts";
import { openConditions } from "../states.ts";
import type { Filter } from "./filter.ts";

const MAX_JOURNALS_READ = 2000;
/** The matches are named in the query, which has to fit in a URL. */
const MAX_NAMED = 300;

/** In English, Portuguese, Spanish, French, German, Italian and Dutch, without accents. */
const WAITING = /\b(a?wait|pend|aguard|esper|attente|wart|attesa|wacht)/;
const CALLER =
  /\b(caller|user|customer|client|request[eo]r|solicitante|usuario|utili[sz]a|appelant|demandeur|anrufer|benutzer|kunde|utente|melder|klant|gebruiker)/;

const meansAwaitingCaller = ({ label, untranslated = "" }: Choice) =>
  [label, untranslated].map(fold).some((text) => WAITING.test(text) && CALLER.test(text));

/** On Hold for the caller's sake, or in a state of the instance's own that says so. */
export async function waitingOnCaller({ metadata }: Context): Promise<Filter> {
  const schema = await metadata.schema();
  const states = fieldOf(schema, "state").choices?.filter(meansAwaitingCaller) ?? [];
  const { choices = [], choicesPartial } = fieldOf(schema, "hold_reason");
  const named = choices.filter(meansAwaitingCaller);
  const mayBeStock = !lacksField(schema, "hold_reason") && (choices.length === 0 || choicesPartial);
  const stock =
    choices.find(({ value }) => value === AWAITING_CALLER) ??
    (mayBeStock ? { value: AWAITING_CALLER, label: "Awaiting Caller" } : undefined);
  const reasons = named.length === 0 && stock ? [stock] : named;
  if (states.length + reasons.length === 0)
    throw invalid(
      "No state or hold reason here is known to mean waiting on the caller. Name it in `state`; describe_instance lists them.",
    );
  const among = (field: string, some: Choice[]) => some.map(({ value }) => where(field, "=", value));
  const inState = among("state", states);
  const labels = [...states.map(({ label }) => label), ...reasons.map(({ label }) => `on hold, ${label}`)];
  return {
    clauses:
      reasons.length === 0
        ? [inState]
        : [
            [...inState, where("state", "=", STATE.onHold)],
            [...inState, ...among("hold_reason", reasons)],
          ],
    description: `waiting on the caller: ${labels.join(" or ")}`,
  };
}

/** Undefined where the comments or the caller cannot be read. */
export async function callerCommentedLast(context: Context, row: Row): Promise<boolean | undefined> {
  if (!("comments" in row.values && "caller_id" in row.values)) return undefined;
  const [last] = await readJournal(context, row, ["comments"]);
  if (!last) return false;
  return last.author === null ? undefined : fold(last.author) === fold(shown(row, "caller_id"));
}

/** No query can test a journal, so the open incidents among `candidates` are read, and those that match are named. */
export async function waitingOnUs(reader: Reader, candidates: Query): Promise<Filter> {
  reader.policy.assertVisible("comments", "caller_id");
  await reader.metadata.schema();
  const open = openConditions(reader.metadata);
  const { rows, hidden } = await allRows(
    reader.incidents.scan(narrowed(candidates, ...open), [
      "number",
      "caller_id",
      "comments",
      ...CLOCK_FIELDS,
    ]),
    { most: MAX_JOURNALS_READ, purpose: "`waiting_on: us` reads the comments of", noun: "open incidents" },
  );
  const verdicts = await Promise.all(rows.map((row) => callerCommentedLast(reader, row)));
  const numbers = unique(rows.filter((_, index) => verdicts[index]).map(({ values }) => values.number ?? ""));
  if (numbers.length > MAX_NAMED)
    throw invalid(
      `${numbers.length} incidents wait on us, and \`waiting_on\` takes at most ${MAX_NAMED}. Add a filter such as \`group\`.`,
    );
  const unjudged = hidden + verdicts.filter((verdict) => verdict === undefined).length;
  if (unjudged > 0)
    reader.warnings.addFirst(
      "incomplete",
      `The comments or caller of ${counted(unjudged, "open incident")} cannot be read, so more may be waiting on us.`,
    );
  const named: Clause = numbers.length > 0 ? anyOf("number", numbers.sort()) : [where("sys_id", "ISEMPTY")];
  return {
    clauses: [named, ...open.map((condition) => [condition])],
    description: "waiting on us: open, and the caller commented last",
  };
}
