import type { FieldChange } from "../core/results.ts";
import { PLUMBING } from "../instance/stock.ts";
import { unredacted } from "../policy/redaction.ts";
import type { TableSpec } from "../records/spec.ts";
import type { Row } from "../servicenow/row.ts";
import { asText, BLANK_ROW } from "../servicenow/row.ts";
import { type Audience, audienceOf } from "./audience.ts";
import type { Planned } from "./planned.ts";
import { isNote } from "./planned.ts";
import { type Effects, NO_CASCADE, type Table } from "./table.ts";

/** What an instance works out for a new task that its author would want to hear of. */
const DERIVED_ON_CREATE = [
  ...["state", "priority", "assignment_group", "assigned_to"],
  // These are empty unless it starts out on hold or finished, as it does under such a parent.
  ...["hold_reason", "close_code", "close_notes", "resolved_at", "resolved_by", "closed_at", "closed_by"],
];

export const isWorthReporting: Table["isWorthReporting"] = (name, before) =>
  before.id ? !name.startsWith("sys_") && !PLUMBING.has(name) : DERIVED_ON_CREATE.includes(name);

const asPlanned = (before: Row, { field, value, label }: Planned): FieldChange => {
  const from = field.kind === "journal" ? "" : (before.values[field.name] ?? "");
  const fromLabel = from && field.kind !== "time" ? before.labels[field.name] : undefined;
  return {
    field: field.name,
    status: "planned",
    from,
    to: asText(value),
    from_label: fromLabel === from ? undefined : fromLabel,
    to_label: label === value ? undefined : label,
  };
};

/** For a write that does what it says and no more. */
export const plainEffects = (audience: Audience, plan: Planned[] = [], before = BLANK_ROW): Effects => ({
  audience,
  cascade: NO_CASCADE,
  blockers: [],
  forecast: async () => ({ changes: plan.map((planned) => asPlanned(before, planned)), likelyRefusals: [] }),
});

/** A class with no rules of its own, which the caller does not see. The people on its lists do. */
export const plainTable = (spec: TableSpec, identifyingFields: string[]): Table<undefined> => ({
  spec,
  isTask: true,
  identifyingFields,
  coreFields: ["number", "active", "sys_mod_count", ...identifyingFields],
  tools: { read: "get_task" },
  isOpen: (_, row) => unredacted(row).values.active !== "false",
  isClosed: (_, row) => unredacted(row).values.active === "false",
  readRelated: async (_, drafts) => drafts.map(() => undefined),
  complete: async (_, { plan }) => plan,
  cascadesTo: async () => [],
  async effectsOf({ policy }, { plan, before }) {
    const lists = plan.filter(({ field }) => field.kind === "list");
    const audience = audienceOf(policy, lists, before);
    // Its notes are mailed to its lists like any task's.
    const { texts } = audienceOf(policy, [...lists, ...plan.filter(isNote)], before);
    return plainEffects({ ...audience, texts: lists.length > 0 ? texts : [] }, plan);
  },

  isWorthReporting,
  explainRejection: async (_, rejection) => rejection,
});
