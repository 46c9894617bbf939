// Summaries keep only the beginning of a stored text, which in a mail is all markup. Such texts are read again.
import { Failure, orFailure } from "../../core/failure.ts";
import { mayHoldMarkup } from "../../output/html/readable.ts";
import type { Records } from "../../records/records.ts";
import { allOf, anyOf } from "../../servicenow/query/query.ts";
import type { Row } from "../../servicenow/row.ts";

/** By number, the incidents whose text was cut within markup. If they cannot be read, the beginnings must do. */
export async function rowsOfCutMarkup(
  incidents: Records,
  beginnings: [number: string, text: string | undefined][],
  fields: string[],
): Promise<Map<string, Row>> {
  const numbers = beginnings
    .filter(([, text]) => text?.endsWith("…") && mayHoldMarkup(text))
    .map(([number]) => number);
  if (numbers.length === 0) return new Map();
  const query = allOf(anyOf("number", numbers));
  const page = await orFailure(
    incidents.find({ query, fields: ["number", ...fields], limit: numbers.length }),
  );
  return new Map(page instanceof Failure ? [] : page.rows.map((row) => [row.values.number ?? "", row]));
}
