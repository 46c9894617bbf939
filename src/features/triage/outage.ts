// Major-incident management is a plugin, so an outage is known by what every instance has: children, or P1.
import type { Metadata } from "../../instance/metadata.ts";
import type { Policy } from "../../policy/policy.ts";
import { isOpen } from "../../records/states.ts";
import { type Clause, where } from "../../servicenow/query/query.ts";
import type { Row } from "../../servicenow/row.ts";
import type { Match } from "./similar-rank.ts";

const TOP_PRIORITY = "1";
const LEAST_SHARE_OF_BEST = 0.5;

const hasChildren = ({ values }: Row) => Number(values.child_incidents) > 0;

export const isOpenOutage = (metadata: Metadata, row: Row) =>
  isOpen(metadata, row) && (hasChildren(row) || row.values.priority === TOP_PRIORITY);

/** Empty where the policy hides both signs. */
export const outageClause = (policy: Policy): Clause =>
  [where("priority", "=", TOP_PRIORITY), where("child_incidents", ">", "0")].filter(
    ({ field }) => !policy.hides(field),
  );

/**
 * During an outage, what was raised since it began is probably part of it, however well an old ticket matches.
 * The outage is the incident asked about, its parent, or an open parent that is among the better matches.
 */
export function outageFirst(metadata: Metadata, matches: Match[], own?: Row): Match[] {
  const least = (matches[0]?.score ?? 0) * LEAST_SHARE_OF_BEST;
  const parents = matches
    .filter(
      ({ row, score }) => row.id === own?.values.parent_incident || (hasChildren(row) && score >= least),
    )
    .map(({ row }) => row);
  const outage = [own, ...parents].find((row) => row && isOpenOutage(metadata, row));
  const began = outage?.values.opened_at;
  if (!began) return matches;
  // The first reports often come before the incident that is later made their parent.
  const isPart = ({ row: { values } }: Match) =>
    (values.opened_at ?? "") >= began || values.parent_incident === outage.id;
  return [...matches.filter(isPart), ...matches.filter((match) => !isPart(match))];
}
