import type { Query } from "./query/query.ts";
import type { Row } from "./row.ts";

export interface ListRequest {
  query: Query;
  /** All fields by default. */
  fields?: readonly string[];
  limit: number;
  offset?: number;
}

export interface Page {
  rows: Row[];
  /** Includes rows that access rules hide. */
  total: number | null;
  nextOffset: number | null;
}

/** The records that share one combination of values. */
export interface AggregateRow extends Pick<Row, "values" | "labels"> {
  count: number;
  sum: number;
}

/** How many of the rows that this page spans were withheld by access rules. */
export const hiddenOn = ({ rows, total }: Page, limit: number, offset = 0) =>
  total === null ? 0 : Math.max(0, Math.min(limit, total - offset) - rows.length);
