import type { Call } from "../features/call.ts";
import type { Output } from "../output/output.ts";
import { ShortenedNumber } from "../records/not-found.ts";
import type { Tool } from "./tool.ts";

/** The arguments that name one record. No read has both. */
const NAMING = ["identifier", "parent"];

/** Runs a tool. A read of a shortened number is run again on the one record that fits; a write never is. */
export async function runAssuming(
  tool: Tool,
  given: Record<string, unknown>,
  call: Call,
  output: Output,
): Promise<object> {
  try {
    return await tool.run(given, call, output);
  } catch (miss) {
    const name = NAMING.find((candidate) => candidate in given);
    if (!(miss instanceof ShortenedNumber) || tool.effect !== "read" || !name) throw miss;
    call.warnings.addFirst("assumed", `${miss.typed} was taken as ${miss.meant}.`);
    return tool.run({ ...given, [name]: miss.meant }, call, output);
  }
}
