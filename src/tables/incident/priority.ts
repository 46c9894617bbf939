// The priority matrix is closed to `itil`, but the incidents that it has produced are not.
import { Failure, isRefusal, orFailure } from "../../core/failure.ts";
import type { Values } from "../../core/results.ts";
import { fieldOf } from "../../instance/schema.ts";
import { LEVELS } from "../../instance/stock.ts";
import type { Records } from "../../records/records.ts";
import { allOf, sorted, where } from "../../servicenow/query/query.ts";
import { oncePerCall } from "../once-per-call.ts";

export const INPUTS = ["impact", "urgency"] as const;
const MATRIX_FIELDS = [...INPUTS, "priority"];
const SAMPLE = 30;

export type Cell = Record<"impact" | "urgency" | "priority", string>;

/** The cells of the matrix on recent incidents that have these values, the commonest first. */
async function recentCells(incidents: Records, known: Values): Promise<Values[]> {
  const terms = Object.entries(known).map(([field, value]) => where(field, "=", value));
  const query = sorted(allOf(...terms), "-sys_created_on");
  // The sample is filtered here, so the instance ignoring a term is no fault of the caller's result.
  const { rows } = await incidents.find({ query, expected: allOf(), fields: MATRIX_FIELDS, limit: SAMPLE });
  const cells = rows
    .map(({ values }) => values)
    .filter((cell) =>
      MATRIX_FIELDS.every((field) => cell[field] && cell[field] === (known[field] ?? cell[field])),
    );
  const frequency = (cell: Values) =>
    cells.filter((other) => MATRIX_FIELDS.every((field) => other[field] === cell[field])).length;
  return cells.toSorted((a, b) => frequency(b) - frequency(a));
}

async function commonestCell(incidents: Records, known: Values): Promise<Values | undefined> {
  const cells = await orFailure(recentCells(incidents, known));
  return cells instanceof Failure ? undefined : cells[0];
}

/** Each impact and urgency on whose priority most of its recent incidents agree. Nothing is taken from stock. */
export const learnMatrix = oncePerCall(async ({ incidents, metadata }): Promise<Cell[]> => {
  const schema = await metadata.schema();
  const levels = (input: string) => fieldOf(schema, input).choices?.map(({ value }) => value) ?? LEVELS;
  const learn = async (impact: string, urgency: string): Promise<Cell[]> => {
    const cells = await recentCells(incidents, { impact, urgency }).catch((error) => {
      if (!isRefusal(error)) throw error;
      return [];
    });
    const priority = cells[0]?.priority;
    const agreeing = cells.filter((cell) => cell.priority === priority).length;
    return priority && agreeing > cells.length / 2 ? [{ impact, urgency, priority }] : [];
  };
  const cells = levels("impact").flatMap((impact) =>
    levels("urgency").map((urgency) => learn(impact, urgency)),
  );
  return (await Promise.all(cells)).flat();
});

/** As on recent incidents, or else as on a stock instance. */
export async function priorityFor(
  incidents: Records,
  { impact, urgency }: Values,
): Promise<string | undefined> {
  if (!impact || !urgency) return undefined;
  const isStock = /^[1-3]{2}$/.test(impact + urgency);
  const stock = isStock ? String(Number(impact) + Number(urgency) - 1) : undefined;
  return (await commonestCell(incidents, { impact, urgency }))?.priority ?? stock;
}

/** For a priority that no impact and urgency give: if incidents have it all the same, it is set by hand here. */
export const isSetByHand = oncePerCall(
  async ({ incidents }, priority: string) => (await commonestCell(incidents, { priority })) !== undefined,
);
