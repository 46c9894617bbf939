import type { Metadata } from "../instance/metadata.ts";
import { STATE } from "../instance/stock.ts";
import { unredacted } from "../policy/redaction.ts";
import { type Condition, where } from "../servicenow/query/query.ts";
import type { Row } from "../servicenow/row.ts";

/** A resolved incident stays active until it closes. */
export const openConditions = (metadata: Metadata): Condition[] => [
  where("active", "=", "true"),
  where("state", "NOT IN", metadata.knownResolvedStates.join(",")),
];

/** Resolved or closed, and so not cancelled. */
export const solvedCondition = (metadata: Metadata): Condition =>
  where("state", "IN", [...metadata.knownResolvedStates, STATE.closed].join(","));

export const isOpen = (metadata: Metadata, row: Row) => {
  const { active, state = "" } = unredacted(row).values;
  return active !== "false" && !metadata.resolvedStates.includes(state);
};
