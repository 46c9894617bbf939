import type { Clause } from "../../servicenow/query/query.ts";

export interface Filter {
  clauses: Clause[];
  /** What it was understood to mean. */
  description: string;
}
