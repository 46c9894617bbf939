import { fold, quoted } from "../../core/words.ts";
import { choiceByPart, meansOpen, stockChoice, translatedChoice } from "../../instance/choice-words.ts";
import { describeChoice, isWholeNumber, matchChoices } from "../../instance/choices.ts";
import type { Metadata } from "../../instance/metadata.ts";
import { type Choice, type Field, fieldOf } from "../../instance/schema.ts";
import type { Context } from "../context.ts";

const isKnownTo = (fields: Field[], text: string) =>
  fields.some((field) => matchChoices(field, text.trim()).length > 0);

/** Judged on fresh choices, as a new one may have the text as its whole label, or share its words. */
async function partlyNamed(metadata: Metadata, columns: string[], text: string): Promise<Choice | undefined> {
  const schema = await metadata.freshSchema();
  const fields = columns.map((column) => fieldOf(schema, column));
  return isKnownTo(fields, text) ? undefined : choiceByPart(fields, text);
}

/** A filter's word as this instance has it. One that it knows, or that nothing explains, is left as it is. */
export async function inInstanceWords(
  { metadata, warnings }: Context,
  name: string,
  text: string,
): Promise<string> {
  const isState = name === "state";
  if (isWholeNumber(text.trim()) || (isState && ["open", "resolved"].includes(fold(text)))) return text;
  const schema = await metadata.schema();
  // The state filter takes hold reasons too.
  const columns = [name, ...(isState ? ["hold_reason"] : [])];
  const fields = columns.map((column) => fieldOf(schema, column));
  if (isKnownTo(fields, text)) return text;
  const assume = (meant: string) => warnings.add("assumed", `${quoted(text)} was taken as ${meant}.`);
  if (isState && meansOpen(text)) {
    assume("`open`");
    return "open";
  }
  const [translated] = [translatedChoice, stockChoice].flatMap((find) =>
    fields.flatMap((field) => find(field, text) ?? []),
  );
  const choice = translated ?? (await partlyNamed(metadata, columns, text));
  if (!choice) return text;
  assume(quoted(describeChoice(choice)));
  return choice.label;
}
