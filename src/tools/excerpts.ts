import type * as z from "zod";
import type { Warnings } from "../core/warnings.ts";
import type { Output } from "../output/output.ts";
import { defineTool, type Tool } from "./tool.ts";

export interface Excerpting<Value = object> {
  /** Replaces the whole texts that `run` gave with excerpts, for both forms of the result. */
  excerpts(output: Output, whole: Value, warnings: Warnings): Promise<Value>;
}

export const defineToolWithExcerpts = <Shape extends z.ZodRawShape, Value extends object>(
  tool: Tool<Shape, Value> & Excerpting<Value>,
) => defineTool(tool);
