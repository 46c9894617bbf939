import { ROUTED_FIELDS, type RoutedField, type Routing, type Suggestion } from "../../core/triage-results.ts";
import { listed } from "../../core/words.ts";
import type { Reader } from "../../records/reader.ts";
import { solvedCondition } from "../../records/states.ts";
import { allOf } from "../../servicenow/query/query.ts";
import { type Row, shown } from "../../servicenow/row.ts";
import { fetchCandidates, relevantQueries } from "./candidates.ts";
import { findKnownTrouble } from "./known-trouble.ts";
import type { Match } from "./similar-rank.ts";
import { ranking, readSubject, type SubjectArguments } from "./subject.ts";
import { isRelevant, VOTERS, vote } from "./vote.ts";

const SUPPORT_GROUP = "cmdb_ci.support_group";
const GROUP_IS_ACTIVE = "assignment_group.active";
const FIELDS = ["number", "opened_at", ...ROUTED_FIELDS, SUPPORT_GROUP, GROUP_IS_ACTIVE];
const LEAST_SHARE_OF_RUNNER_UP = 0.15;

/** An incident that nobody was given says nothing of routing, and a retired group can be given nothing. */
const canVote = ({ row: { values } }: Match) =>
  values.assignment_group !== "" && values[GROUP_IS_ACTIVE] !== "false";

/** The whole answer is meant to fit in 300 tokens, of which a sys_id takes 20. So the group gets the most room. */
function trimmed(field: RoutedField, ranked: Suggestion[]): Suggestion[] {
  const isGroup = field === "assignment_group";
  return ranked
    .slice(0, isGroup ? 2 : 1)
    .filter(({ share }, place) => place === 0 || share >= LEAST_SHARE_OF_RUNNER_UP)
    .map((each, place) => ({ ...each, examples: each.examples.slice(0, isGroup && place === 0 ? 2 : 1) }));
}

function suggestionsFrom({ policy, warnings }: Reader, voters: Match[]): Routing["suggestions"] {
  const isReadable = (field: string) =>
    !policy.hides(field) && (voters.length === 0 || voters.some(({ row }) => field in row.values));
  const closed = ROUTED_FIELDS.filter((field) => !isReadable(field));
  if (closed.length > 0) warnings.add("unreadable", `Hidden or unreadable, not empty: ${listed(closed)}.`);
  // A subcategory is valid only under its own category.
  const category = vote("category", voters)[0]?.value;
  const inCategory = voters.filter(({ row }) => !category || row.values.category === category);
  const suggest = (field: RoutedField) =>
    trimmed(field, vote(field, voters, field === "subcategory" ? inCategory : voters)).map((each) => ({
      ...each,
      confident: each.confident && !policy.hasScope,
    }));
  return Object.fromEntries(ROUTED_FIELDS.filter(isReadable).map((field) => [field, suggest(field)]));
}

function supportOf(own: Row | undefined, voters: Match[], [ci]: Suggestion[] = []): Routing["support_group"] {
  const suggested = voters.find(({ row }) => ci?.confident && row.values.cmdb_ci === ci.value)?.row;
  const row = own?.values.cmdb_ci ? own : suggested;
  return row?.values[SUPPORT_GROUP]
    ? { ci: shown(row, "cmdb_ci"), label: shown(row, SUPPORT_GROUP) }
    : undefined;
}

/**
 * Three round trips: the subject and a sample of the instance's words; the candidates; then outages and problems,
 * beside a second try with LIKE if the text index gave nothing.
 */
export async function suggestRouting(reader: Reader, given: SubjectArguments): Promise<Routing> {
  const { metadata, incidents, policy, warnings } = reader;
  const [subject, { score }] = await Promise.all([readSubject(reader, given, [SUPPORT_GROUP]), ranking()]);
  await metadata.schema();
  const solved = allOf(solvedCondition(metadata));
  const gather = (hasIndex: boolean) =>
    fetchCandidates(incidents, relevantQueries(policy, solved, subject, hasIndex), FIELDS, subject.row?.id);
  const first = await gather(subject.hasIndex);
  const hasIndex = subject.hasIndex && first.rows.length > 0;
  const [found, trouble] = await Promise.all([
    hasIndex === subject.hasIndex ? first : gather(false),
    findKnownTrouble(reader, subject, hasIndex),
  ]);
  const closest = score(subject.wordings, found.rows, {
    sample: subject.sample,
    ci: subject.row?.values.cmdb_ci,
  })
    .filter(canVote)
    .slice(0, VOTERS);
  // Some incident is always the closest, though it may share only a stray word.
  const voters = closest.some(isRelevant) ? closest : [];

  if (policy.hasScope)
    warnings.add(
      "hidden_by_policy",
      "The evidence is one-sided: only incidents in SERVICENOW_GROUPS voted, so the right group may be another.",
      [{ code: "one_sided" }],
    );
  if (found.hasHidden) warnings.add("hidden_rows", "Access rules hide some incidents, which could not vote.");
  if (voters.length === 0)
    warnings.add("remark", "No solved incident is much like this. Other wordings in `also` may find some.");
  const suggestions = suggestionsFrom(reader, voters);
  return {
    suggestions,
    voters: voters.length,
    ...trouble,
    support_group: supportOf(subject.row, voters, suggestions.cmdb_ci),
    warnings: warnings.messages,
  };
}
