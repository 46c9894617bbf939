import type * as z from "zod";
import type { Warnings } from "../core/warnings.ts";
import type { Call } from "../features/call.ts";
import type { Output } from "../output/output.ts";
import type { View } from "../output/values.ts";
import type { Effect, Switch } from "../policy/tools.ts";
import type { OutputSchema } from "./outputs.ts";

export interface Tool<Shape extends z.ZodRawShape = z.ZodRawShape, Value extends object = object> {
  name: string;
  title: string;
  description: string;
  effect: Effect;
  needs?: Switch;
  /** It only reads the instance, so every mode allows it, but it is not free of effects. */
  savesFile?: true;
  input: Shape;
  /** Arguments that are accepted, but not worth their tokens in tools/list. A description or a refusal names them. */
  unlisted?: string[];
  output: OutputSchema;
  /** A host that has views shows the result in one. */
  hasView?: true;
  /** Returns whole texts. `output` is for those that need converting first: articles, and pages of a file. */
  run(given: z.output<z.ZodObject<Shape>>, call: Call, output: Output): Promise<Value>;
  /** Replaces whole texts with excerpts, for both forms of the result. */
  excerpts?(output: Output, whole: Value, warnings: Warnings): Promise<Value>;
  /**
   * Gets the value after it has been cleaned. The text may be of any length: what does not fit in one result is
   * held, to be read in parts.
   */
  render(
    value: Value,
    view: View,
    given: z.output<z.ZodObject<Shape>>,
    output: Output,
  ): string | Promise<string>;
  /** Where the structured result must be shorter than the text. It too gets the cleaned value. */
  forPrograms?(value: Value): Value;
}

export const defineTool = <Shape extends z.ZodRawShape, Value extends object>(tool: Tool<Shape, Value>) =>
  tool as unknown as Tool;

export const annotationsOf = ({ effect, savesFile }: Tool) => ({
  readOnlyHint: effect === "read" && !savesFile,
  destructiveHint: effect === "change",
  idempotentHint: effect === "read" && !savesFile,
  openWorldHint: true,
});
