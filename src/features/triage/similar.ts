import type { SimilarIncidents } from "../../core/triage-results.ts";
import type { Policy } from "../../policy/policy.ts";
import { briefOf } from "../../records/brief.ts";
import { describeSelection, select } from "../../records/filters/selection.ts";
import { labelMap, pick } from "../../records/present.ts";
import type { Reader } from "../../records/reader.ts";
import { narrowed, type Query, where } from "../../servicenow/query/query.ts";
import { fetchCandidates, newestFirst, relevantQueries, tellingTerms, withAnyOf } from "./candidates.ts";
import { outageFirst } from "./outage.ts";
import { ranking, readSubject, type Subject, type SubjectArguments } from "./subject.ts";

const SHOWN_FIELDS = [
  "number",
  "short_description",
  "state",
  "priority",
  "opened_at",
  "cmdb_ci",
  "parent_incident",
  "child_incidents",
  "close_code",
  "close_notes",
];
const MAX_HOSTS = 8;
const MAX_WEAK = 3;

export interface SimilarArguments extends SubjectArguments {
  state?: string[];
  since?: string;
  limit?: number;
}

function candidateQueries(policy: Policy, query: Query, subject: Subject, hasIndex: boolean): Query[] {
  const codes = tellingTerms(subject).filter(({ isCode }) => isCode);
  // A host name may stand only in the CI, which the text index does not cover. An incident brings its own CI.
  const onCi =
    subject.row || policy.hides("cmdb_ci")
      ? []
      : codes.slice(0, MAX_HOSTS).map(({ written }) => where("cmdb_ci", "STARTSWITH", written));
  const byCode = [
    ...(codes.length > 0 ? [withAnyOf(policy, query, codes, hasIndex)] : []),
    ...(onCi.length > 0 ? [narrowed(query, onCi)] : []),
  ];
  return [
    ...relevantQueries(policy, query, subject, hasIndex),
    ...byCode.map((each) => newestFirst(policy, each)),
  ];
}

export async function findSimilar(reader: Reader, given: SimilarArguments): Promise<SimilarIncidents> {
  const { metadata, incidents, policy, warnings } = reader;
  const [subject, selection, { bestOf, score }] = await Promise.all([
    readSubject(reader, given),
    select(reader, { state: given.state, since: given.since }),
    ranking(),
  ]);
  const gather = async (hasIndex: boolean) => {
    const queries = candidateQueries(policy, selection.query, subject, hasIndex);
    const found = await fetchCandidates(incidents, queries, [...SHOWN_FIELDS, "active"], subject.row?.id);
    const context = { sample: subject.sample, ci: subject.row?.values.cmdb_ci };
    const scored = score(subject.wordings, found.rows, context);
    return { ...found, hasIndex, scored, matches: bestOf(scored) };
  };
  const first = await gather(subject.hasIndex);
  const found = first.matches.length === 0 && subject.hasIndex ? await gather(false) : first;
  const weak = found.matches.length > 0 ? [] : (found.scored.length > 0 ? found : first).scored;

  const schema = await metadata.schema();
  const matches = outageFirst(metadata, found.matches, subject.row);
  const compared = found.rows.length;
  const limit = given.limit ?? 5;
  const best = matches.slice(0, limit);
  if (found.hasHidden)
    warnings.add(
      "hidden_rows",
      "Access rules hide some incidents that share a word; they were not compared.",
    );
  // The index is asked in more ways, so its cut loses little. LIKE gives the newest, which matters when few are alike.
  if (found.isCut && !found.hasIndex && best.length < limit)
    warnings.add(
      "incomplete",
      `More incidents share a word than the ${compared} that were compared, so an older match could be missed. Add an error code or host name.`,
    );
  const { filters, window, time_zone } = await describeSelection(reader, selection, selection.query);
  return {
    records: best.map(({ row, words, hasSameCi }) => ({
      ...pick(row, ["sys_id", ...SHOWN_FIELDS]),
      _matched: words.slice(0, 8),
      _same_ci: hasSameCi || undefined,
    })),
    weak:
      weak.length > 0
        ? weak
            .slice(0, Math.min(limit, MAX_WEAK))
            .map(({ row, words }) => ({ ...briefOf(row), _matched: words.slice(0, 8) }))
        : undefined,
    alike: matches.length,
    compared,
    labels: labelMap(
      schema,
      best.map(({ row }) => row),
      SHOWN_FIELDS,
    ),
    filters,
    window,
    time_zone,
    warnings: reader.warnings.messages,
  };
}
