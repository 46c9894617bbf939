import type { FormAnswer, Incident } from "../../core/results.ts";
import type { Output } from "../../output/output.ts";
import { blockQuote, inQuotes, label, lines, paragraphs } from "../../output/quoting.ts";
import type { View } from "../../output/values.ts";
import { localTime } from "../../output/values.ts";

/** A secret may be known only by the question that it answers, as under "Admin password", so both are cleaned together. */
export function withAnswersCleaned(output: Output, task: Incident): Incident {
  const cleaned = task._answers?.map((given) => {
    const lead = `${output.clean(given.question).replace(/[\s:?]+$/, "")}: `;
    const whole = output.clean(lead + given.answer);
    return given.answer !== null && whole.startsWith(lead)
      ? { ...given, answer: whole.slice(lead.length) }
      : given;
  });
  return cleaned ? { ...task, _answers: cleaned } : task;
}

async function answerText(
  view: View,
  output: Output,
  { question, answer, as_stored, is_time, set, row }: FormAnswer,
) {
  const asked = `- ${set ? `${label(set)}${row ? `, row ${row}` : ""}, ` : ""}${inQuotes(question)}:`;
  if (answer === null) return `${asked} unreadable`;
  if (is_time) return `${asked} ${localTime(view, answer)}`;
  const text = await output.readable(answer);
  if (text.includes("\n")) return `${asked}\n${blockQuote(text)}`;
  return `${asked} ${inQuotes(text)}${as_stored ? " (as stored; no readable name)" : ""}`;
}

/** The form's answers, and who approves. */
export async function formText(
  view: View,
  output: Output,
  { _answers, _approvals }: Incident,
): Promise<string> {
  const answers = _answers && (await Promise.all(_answers.map((answer) => answerText(view, output, answer))));
  const approvals = _approvals?.map(
    ({ approver, state, state_label, of }) =>
      `- ${label(approver || "unreadable")}: ${label(state_label || "unreadable")}${state === "requested" ? ", yet to decide" : ""}${of ? ` (on ${label(of)})` : ""}`,
  );
  const section = (title: string, items?: string[]) =>
    items && (items.length > 0 ? lines(`${title}:`, ...items) : `${title}: none.`);
  return paragraphs(section("Form answers", answers), section("Approvals", approvals));
}
