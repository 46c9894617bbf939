import { FORM_ORDER, USER_LISTS } from "../../instance/stock.ts";
import { unredacted } from "../../policy/redaction.ts";
import { INCIDENT } from "../../records/spec.ts";
import { isOpen } from "../../records/states.ts";
import { isWorthReporting } from "../plain-table.ts";
import type { Table } from "../table.ts";
import { explainRejection } from "./advice.ts";
import { cascadesTo, effectsOf } from "./effects.ts";
import { withImplied } from "./implied.ts";
import { type Related, readRelated } from "./related.ts";
import { isEnded } from "./stock-rules.ts";

export const INCIDENTS: Table<Related> = {
  spec: INCIDENT,
  isPrimary: true,
  isTask: true,
  identifyingFields: ["short_description", "description", "caller_id"],
  coreFields: [
    ...FORM_ORDER,
    ...USER_LISTS,
    ...["number", "active", "parent_incident", "child_incidents", "reopen_count", "reassignment_count"],
    ...["sys_mod_count", "sys_created_on"],
  ],
  tools: { read: "get_incident", update: "update_incident" },
  isOpen: ({ metadata }, row) => isOpen(metadata, row),
  isClosed({ metadata }, row) {
    const { active, state = "" } = unredacted(row).values;
    return isEnded(state) || (active === "false" && !metadata.resolvedStates.includes(state));
  },
  readRelated,
  complete: withImplied,
  cascadesTo,
  effectsOf,

  isWorthReporting,
  explainRejection,
};
