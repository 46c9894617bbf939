import { Failure, orFailure } from "../../core/failure.ts";
import { unreadPart } from "../../core/reasons.ts";
import type { Routing } from "../../core/triage-results.ts";
import { BRIEF_FIELDS } from "../../records/brief.ts";
import type { Reader } from "../../records/reader.ts";
import type { Records } from "../../records/records.ts";
import { otherTask } from "../../records/spec.ts";
import { openConditions } from "../../records/states.ts";
import { allOf, type Query, where } from "../../servicenow/query/query.ts";
import { fetchCandidates, tellingTerms, withAnyOf } from "./candidates.ts";
import { isOpenOutage, outageClause } from "./outage.ts";
import { ranking, type Subject } from "./subject.ts";

/** The open outage and the open problem that are most like the subject. Each is left out unless it is really alike. */
export async function findKnownTrouble(
  { metadata, incidents, policy, recordsOf, warnings }: Reader,
  subject: Subject,
  hasIndex: boolean,
): Promise<Pick<Routing, "outage" | "problem">> {
  const [{ bestOf, score }] = await Promise.all([ranking(), metadata.schema()]);
  const context = { sample: subject.sample, ci: subject.row?.values.cmdb_ci };
  const closest = async (what: string, records: Records, open: Query, isOutage = false) => {
    const query = withAnyOf(policy, open, tellingTerms(subject), hasIndex);
    const fields = [...BRIEF_FIELDS, "cmdb_ci", "opened_at"];
    const found = await orFailure(fetchCandidates(records, [query], fields, subject.row?.id));
    if (found instanceof Failure || (found.hasHidden && found.rows.length === 0)) {
      warnings.add(
        "unreadable",
        `Open ${what} could not be read, so there may be one.`,
        found instanceof Failure ? unreadPart(found) : undefined,
      );
      return undefined;
    }
    const rows = found.rows.filter((row) => !isOutage || isOpenOutage(metadata, row));
    const [best] = bestOf(score(subject.wordings, rows, context));
    if (!best) return undefined;
    const { number = best.row.id, short_description } = best.row.values;
    return { number, short_description };
  };
  const signs = outageClause(policy);
  if (signs.length === 0)
    warnings.add("hidden_by_policy", "Outages were not looked for, as the server's policy hides priority.");
  const [outage, problem] = await Promise.all([
    signs.length > 0
      ? closest("outages", incidents, allOf(...openConditions(metadata), signs), true)
      : undefined,
    closest("problems", recordsOf(otherTask("problem")), allOf(where("active", "=", "true"))),
  ]);
  return { outage, problem };
}
