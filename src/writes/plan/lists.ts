import { invalid } from "../../core/failure.ts";
import type { Warnings } from "../../core/warnings.ts";
import { counted } from "../../core/words.ts";
import type { Named } from "../../instance/references.ts";
import { asText, type Row, shown } from "../../servicenow/row.ts";
import type { Planned } from "../../tables/planned.ts";
import { itemsOf } from "../../tables/planned.ts";

const isSame = (a: Named, b: Named) => a.id.toLowerCase() === b.id.toLowerCase();

const without = (entries: Named[], others: Named[]) =>
  entries.filter((entry) => !others.some((other) => isSame(entry, other)));

/** The instance joins names with commas, so where a name holds one they cannot be paired with their ids. */
function entriesOf(row: Row, list: string): Named[] {
  const [ids, names] = [itemsOf(row.values[list] ?? ""), itemsOf(shown(row, list))];
  return ids.map((id, index) => ({ id, name: (ids.length === names.length && names[index]) || id }));
}

/** The instance replaces a list whole, so `+name` and `-name` are worked out against what it holds. */
export function withListsEdited(warnings: Warnings, plan: Planned[], before: Row): Planned[] {
  return plan.map((planned) => {
    const { field, edit } = planned;
    if (field.kind !== "list") return planned;
    if (edit && before.id && !(field.name in before.values))
      throw invalid(`\`${field.name}\` cannot be read, so it can only be replaced whole.`);
    const held = entriesOf(before, field.name);
    if (edit) {
      const absent = without(edit.remove, held).length;
      if (absent > 0)
        warnings.add("surprising", `\`${field.name}\` did not hold ${absent} of the entries to be removed.`);
      const added = edit.add.filter(
        (entry, index) => edit.add.findIndex((other) => isSame(entry, other)) === index,
      );
      const entries = without([...held, ...without(added, held)], edit.remove);
      return {
        field,
        edit,
        value: entries.map(({ id }) => id).join(","),
        label: entries.map(({ name }) => name).join(", "),
      };
    }
    const dropped = without(
      held,
      itemsOf(asText(planned.value)).map((id) => ({ id, name: id })),
    );
    if (dropped.length > 0 && planned.value) {
      warnings.add(
        "overwrites",
        `This replaces \`${field.name}\`, dropping ${counted(dropped.length, "entry", "entries")} of ${JSON.stringify(shown(before, field.name))}. "+name" adds without dropping.`,
      );
    }
    return planned;
  });
}
