import { asText } from "../../servicenow/row.ts";
import { audienceOf } from "./advice.ts";
import type { Planned } from "./plan.ts";

/** A write as the person who must approve it reads it. Values are given whole, and cannot fake a line of ours. */
export function summaryOf(action: string, plan: Planned[], childCount = 0): string {
  const lines = plan.map(
    ({ field, value, label }) => `${field.label}: ${JSON.stringify(label ?? asText(value))}`,
  );
  const reach = childCount > 0 ? [`Also reaches ${childCount} child incident(s).`] : [];
  return [action, ...lines, `Seen by: ${audienceOf(plan)}.`, ...reach].join("\n");
}
