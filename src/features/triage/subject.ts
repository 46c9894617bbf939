import { invalid, startInBackground } from "../../core/failure.ts";
import { once } from "../../core/once.ts";
import { listed } from "../../core/words.ts";
import { PROSE_FIELDS } from "../../records/filters/selection.ts";
import { parseIdentifier } from "../../records/input/identifier.ts";
import type { Reader } from "../../records/reader.ts";
import { allOf, search, sorted } from "../../servicenow/query/query.ts";
import type { Row } from "../../servicenow/row.ts";
import type { Bag, Frequencies } from "./bm25.ts";
import type { Wording } from "./wording.ts";

const SAMPLE_SIZE = 200;
const SUBJECT_FIELDS = [
  ...PROSE_FIELDS,
  ...["cmdb_ci", "opened_at", "active", "state", "priority", "child_incidents", "parent_incident"],
];

/** The stemmers load on first use, to keep start-up short. */
export const ranking = once(() => import("./similar-rank.ts"));

export interface SubjectArguments {
  identifier?: string;
  text?: string;
  also?: string[];
}

/** What other incidents are compared with, and what is known before any is searched for. */
export interface Subject {
  row?: Row;
  /** Its own wording, then those of `also`. */
  wordings: Wording[];
  sample: Bag[];
  frequencies: Frequencies;
  /** The instance's text index may be used, and it applies the search. */
  hasIndex: boolean;
}

export async function readSubject(
  { metadata, incidents, policy, warnings }: Reader,
  { identifier, text, also = [] }: SubjectArguments,
  moreFields: string[] = [],
): Promise<Subject> {
  if (!identifier === !text) throw invalid("Give either `identifier` or `text`.");
  metadata.prefetch();
  const ignoring = startInBackground(metadata.instance.ignoredAmong("incident", [search("IR_OR_QUERY", "")]));
  // A sys_id has nothing to do with what a ticket says, so the first few in that order are a sample of all.
  const everything = sorted(allOf());
  const [row, sampled, { bagOf, Frequencies, questionIn, wordingOf }] = await Promise.all([
    identifier
      ? incidents.locate(parseIdentifier(identifier, metadata.origin), [...SUBJECT_FIELDS, ...moreFields])
      : undefined,
    incidents.find({ query: everything, expected: everything, fields: PROSE_FIELDS, limit: SAMPLE_SIZE }),
    ranking(),
  ]);
  const own = row
    ? wordingOf(row.values.short_description ?? "", row.values.description)
    : questionIn(text ?? "");
  const wordings = [own, ...also.map(questionIn)].filter((wording) => wording.length > 0);
  if (wordings.length === 0)
    throw invalid("There is no word to compare by. Describe the symptom, or paste the error.");
  const withheld = [...PROSE_FIELDS, "cmdb_ci"].filter((field) => policy.hides(field));
  if (withheld.length > 0)
    warnings.add(
      "hidden_by_policy",
      `The server's policy hides ${listed(withheld)}, which is neither compared nor shown, so matches can be missed.`,
    );
  const sample = sampled.rows.map(bagOf);
  const hasIndex = !policy.hidesAnyField && (await ignoring).length === 0;
  return { row, wordings, sample, frequencies: new Frequencies(sample), hasIndex };
}
