import { invalid } from "../../core/failure.ts";
import type { Warnings } from "../../core/warnings.ts";
import type { Named } from "../../instance/references.ts";
import type { Row } from "../../servicenow/row.ts";
import type { Planned } from "../../tables/planned.ts";
import { listEntries } from "../../tables/planned.ts";

const isSame = (a: Named, b: Named) => a.id.toLowerCase() === b.id.toLowerCase();

const without = (entries: Named[], others: Named[]) =>
  entries.filter((entry) => !others.some((other) => isSame(entry, other)));

/** The instance replaces a list whole, so `+name` and `-name` are worked out against what it holds. */
export function withListsEdited(warnings: Warnings, plan: Planned[], before: Row): Planned[] {
  return plan.map((planned) => {
    const { field, edit } = planned;
    if (!edit) return planned;
    if (before.id && !(field.name in before.values))
      throw invalid(
        `\`${field.name}\` cannot be read, so it can only be replaced whole, which could drop anyone who is on it. For that, give the entries without signs, and replace_lists: true.`,
      );
    const held = listEntries(before, field.name);
    const absent = without(edit.remove, held).length;
    if (absent > 0)
      warnings.add("surprising", `\`${field.name}\` did not hold ${absent} of the entries to be removed.`);
    const added = edit.add.filter(
      (entry, index) => edit.add.findIndex((other) => isSame(entry, other)) === index,
    );
    const entries = without([...held, ...without(added, held)], edit.remove);
    return {
      ...planned,
      value: entries.map(({ id }) => id).join(","),
      label: entries.map(({ name }) => name).join(", "),
    };
  });
}
