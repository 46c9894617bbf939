import { DATE_FIELDS, FILTERS, isSolved } from "./vocabulary.ts";
import { instant } from "./world.ts";

export function drawFilters(dice, world, names) {
  const drawn = names
    .map((name) => ({ name, ...FILTERS[name](dice, world) }))
    .filter(({ excludes }) => !names.includes(excludes));
  return {
    given: Object.fromEntries(drawn.map(({ name, value }) => [name, value])),
    uses: [...drawn.flatMap(({ uses }) => uses), ...(world.scope ? ["assignment_group"] : [])],
    rows: world.incidents.filter((row) => drawn.every(({ test }) => test(row))),
    drawn,
  };
}

export function drawSelection(dice, world, period) {
  const names = dice.chance(0.15) ? [] : dice.some([...Object.keys(FILTERS), "state", "query"], 3);
  const { given, uses, rows, drawn } = drawFilters(dice, world, names);
  if (!period) return { given, uses, rows, drawn, undated: rows, dateField: "opened_at" };
  const date_field = dice.pick([undefined, ...Object.keys(DATE_FIELDS)]);
  const dateField = DATE_FIELDS[date_field ?? "opened"];
  const { from = -Infinity, to = Infinity } = period;
  const standing = date_field === "resolved" ? [{ name: "date_field", test: isSolved }] : [];
  const undated = rows.filter((row) => standing.every(({ test }) => test(row)));
  return {
    given: { ...given, ...period.given, date_field },
    uses: [...uses, dateField, "a period", ...standing.map(() => "state")],
    drawn: [...drawn, ...standing],
    rows: undated.filter((row) => instant(row[dateField]) >= from && instant(row[dateField]) < to),
    undated,
    ofAnyAge: rows,
    dateField,
  };
}
