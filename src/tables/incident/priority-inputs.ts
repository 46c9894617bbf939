import { invalid } from "../../core/failure.ts";
import { quoted } from "../../core/words.ts";
import { choiceLabel } from "../../instance/choices.ts";
import { fieldOf, type Schema } from "../../instance/schema.ts";
import type { Reader } from "../../records/reader.ts";
import { asText, type Row } from "../../servicenow/row.ts";
import type { Planned } from "../planned.ts";
import { plannedValue } from "../planned.ts";
import { type Cell, INPUTS, isSetByHand, learnMatrix } from "./priority.ts";

/**
 * The cell that changes the fewest fields, then by the fewest steps, then leaves impact alone. On a stock matrix,
 * impact 3 and urgency 3 reach P3 as 3 and 1, not as 2 and 2. A new incident has nothing to keep, and takes the
 * most even cell.
 */
function nearest(cells: Cell[], before: Row): Cell | undefined {
  const steps = (a = "", b = "") => (a === b ? 0 : Math.abs(Number(a) - Number(b)) || 1);
  const costs = (cell: Cell) => {
    if (!before.id) return [steps(cell.impact, cell.urgency), Number(cell.urgency)];
    const [impact = 0, urgency = 0] = INPUTS.map((input) => steps(cell[input], before.values[input]));
    return [Math.sign(impact) + Math.sign(urgency), impact + urgency, impact];
  };
  const compare = (a: number[], b: number[]) =>
    a.map((cost, index) => cost - (b[index] ?? 0)).find(Boolean) ?? 0;
  return cells.toSorted((a, b) => compare(costs(a), costs(b)))[0];
}

const describeCell = (schema: Schema, cell: Cell) =>
  INPUTS.map((input) => `${input} ${quoted(choiceLabel(fieldOf(schema, input), cell[input]))}`).join(" and ");

/**
 * The plan with the impact and urgency that give its priority. One of them that the plan names is kept.
 * The priority is sent too, for an instance on which it is set by hand.
 */
export async function withPriorityInputs(reader: Reader, plan: Planned[], before: Row): Promise<Planned[]> {
  const wanted = plan.find(({ field }) => field.name === "priority");
  if (!wanted) return plan;
  reader.policy.assertWritable([...INPUTS], !before.id);
  const schema = await reader.metadata.schema();
  const priority = asText(wanted.value);
  if (priority === "")
    throw invalid("Priority follows from impact and urgency, so it cannot be cleared. Leave it out.");
  const name = quoted(wanted.label ?? priority);
  const { impact = "", urgency = "", priority: held } = before.values;
  const fits = (cell: Cell) =>
    INPUTS.every((input) => cell[input] === (plannedValue(plan, input) ?? cell[input]));
  const current = { impact, urgency, priority };
  const isHeld = held === priority && fits(current);
  const cells = isHeld ? [current] : (await learnMatrix(reader)).filter((cell) => cell.priority === priority);
  const cell = nearest(cells.filter(fits), before);
  if (!cell && cells.length > 0)
    throw invalid(
      `The impact or urgency given is not known to give priority ${name}, which comes from ${cells.map((known) => describeCell(schema, known)).join(", or ")}. Leave out one or the other.`,
    );
  if (!cell && (await isSetByHand(reader, priority))) return plan;
  if (!cell)
    throw invalid(
      `Priority follows from impact and urgency, and the incidents that this account can read do not show which give ${name}. Set \`impact\` and \`urgency\` in \`fields\` instead.`,
    );
  const unnamed = INPUTS.filter((input) => plannedValue(plan, input) === undefined);
  const changed = unnamed.filter((input) => cell[input] !== before.values[input]);
  const inputs = changed.map((input): Planned => {
    const field = fieldOf(schema, input);
    return { field, value: cell[input], label: choiceLabel(field, cell[input]), isImplied: true };
  });
  const reason = isHeld ? undefined : "Priority follows impact and urgency, as on recent incidents.";
  return plan.flatMap((planned) =>
    planned === wanted ? [{ ...wanted, derivedFrom: INPUTS, reason }, ...inputs] : [planned],
  );
}
