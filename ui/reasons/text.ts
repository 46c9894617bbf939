// Every error and warning is worded here, from its code and values.
import type { Reason, ReasonCode, ViewMeta, ViewWarning } from "../../src/core/results.ts";
import { fieldTitle, spanText } from "../format.ts";
import { commonWords } from "../words.ts";
import { failureWords, warningWords } from "./general.ts";
import { partWords, reasonWords } from "./words.ts";

/** These codes cover many causes, so the server's own sentence is shown with them. */
const TOO_GENERAL: ReasonCode[] = [
  "ambiguous",
  "assumed",
  "config",
  "form_rule",
  "guessed",
  "invalid_input",
  "no_match",
  "not_applied",
  "overwrites",
  "policy",
  "remark",
  "surprising",
  "unchecked",
];

export const reasonsIn = (warnings: ViewWarning[]): Reason[] =>
  warnings.flatMap(({ code = "remark", message, reasons }) => reasons ?? [{ code, message }]);

const isSpecific = (code: ReasonCode): code is keyof ReturnType<typeof reasonWords> => code in reasonWords();

export function reasonText({ code, field, text = "", stored, seconds = 0 }: Reason, meta?: ViewMeta): string {
  if (!isSpecific(code)) return { ...failureWords(), ...warningWords() }[code];
  const isLabelled = code === "required" && text;
  return reasonWords()[code]({
    field: isLabelled ? text : field && meta ? fieldTitle(meta, field) : (field ?? ""),
    text: code.startsWith("part_") ? (partWords()[text] ?? "") : text,
    stored: stored || commonWords().empty,
    span: spanText(seconds),
  });
}

/** What cannot be translated and must still be seen: the instance's reason for a refusal, or the server's sentence. */
export function quotationOf({ code, text, message }: Reason): string | undefined {
  if (TOO_GENERAL.includes(code)) return message?.replaceAll("`", "");
  return code === "rejected" || code === "forbidden" ? text : undefined;
}
