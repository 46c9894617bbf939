import { type Column, isNumeric, isTemporal } from "../schema/column.ts";
import type { Row } from "../table.ts";
import { fromStored, toStored } from "../time.ts";

export type Predicate = (row: Row) => boolean;
export type Key = string | number;
type Comparison = (left: Key, right: Key) => boolean;

export const NO_ROWS: Predicate = () => false;
export const ALL_ROWS: Predicate = () => true;

export const COMPARISONS: Record<string, Comparison> = {
  "=": (left, right) => left === right,
  "!=": (left, right) => left !== right,
  ">": (left, right) => left > right,
  ">=": (left, right) => left >= right,
  "<": (left, right) => left < right,
  "<=": (left, right) => left <= right,
};

const SIGNS: Record<string, string> = { EE: "=", GT: ">", GE: ">=", LT: "<", LE: "<=" };

/** Accepts a sign, or its two-letter name as date operators spell it. */
export function comparisonNamed(name: string): Comparison | undefined {
  return COMPARISONS[SIGNS[name] ?? name];
}

/** Turns a non-empty stored value into something that `<` and `===` compare as the database does. */
export function keyMaker(column: Column): (stored: string) => Key {
  if (isNumeric(column)) return Number;
  return isTemporal(column) ? (stored) => stored : (stored) => stored.toLowerCase();
}

/** The key of a value written in a query, unless the column cannot hold such a value. */
export function operandKey(column: Column, operand: string | undefined): Key | undefined {
  const text = operand?.trim();
  if (!text) return undefined;
  if (column.type === "boolean") return String(text.toLowerCase() === "true" || text === "1");
  if (isNumeric(column)) return Number.isNaN(Number(text)) ? undefined : Number(text);
  if (!isTemporal(column)) return text.toLowerCase();
  const ms = fromStored(text);
  return Number.isNaN(ms) ? undefined : toStored(ms);
}
