import type { FieldChange, TimeZones, ViewMeta } from "../../src/core/results.ts";
import { fieldTitle, valueText } from "../format.ts";
import { commonWords } from "../words.ts";

export const isNote = ({ field }: FieldChange) => field === "work_notes" || field === "comments";

/** Such as `Assigned to: Nobody → Ana Ruiz`. */
export function changeText(meta: ViewMeta, zones: TimeZones, change: FieldChange): string {
  const { field, from, to, from_label, to_label } = change;
  const blank = field === "assigned_to" ? commonWords().nobody : commonWords().empty;
  const side = (value: string, label?: string) => valueText(meta, zones, field, value, label) || blank;
  return `${fieldTitle(meta, field)}: ${side(from, from_label)} → ${side(to, to_label)}`;
}
