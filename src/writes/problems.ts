// How the failures of several writes become one error.

import type { Reason } from "../core/codes.ts";
import { Failure, failedWith } from "../core/failure.ts";
import { groupLines } from "../core/grouped-lines.ts";
import { reasonsOf } from "../core/reasons.ts";
import { unique } from "../core/words.ts";

interface Problem {
  number?: string;
  failure: Failure;
}

const RECORD_NUMBER = /\b[A-Z]+\d{4,}\b/;
/** Holds the place of a record's number in a message, so that messages which differ in nothing else are said once. */
const PLACE = "\0";

function asTemplate({ number, failure: { message } }: Problem) {
  const subject = number ?? RECORD_NUMBER.exec(message)?.[0] ?? "";
  const parts = subject ? message.split(subject) : [];
  return { number: subject, lines: [parts.length === 2 ? parts.join(PLACE) : message] };
}

/** One error that lists every problem, under the code of the first. */
export function allProblems(problems: Problem[]): Failure {
  const [first, second] = problems;
  if (first && !first.number && !second) return first.failure;
  // A dummy entry makes groupLines always print record numbers.
  const lines = groupLines([...problems.map(asTemplate), { number: "", lines: [] }]);
  const sentences = lines.map(({ line, numbers = [] }) => {
    if (line.includes(PLACE)) return line.replace(PLACE, () => unique(numbers).join(", "));
    const named = numbers.filter((number) => number && !line.includes(number));
    return named.length > 0 ? `${named.join(", ")}: ${line}` : line;
  });
  const reasons = problems.flatMap(({ number, failure }) =>
    reasonsOf(failure).map((reason) => ({ number, ...reason })),
  );
  return new Failure(first?.failure.code ?? "invalid_input", sentences.join(" "), { reasons });
}

/** False for a final refusal, which the same call would only meet again. */
export const mayPassOnRepeat = (outcome: unknown) =>
  outcome instanceof Failure &&
  (outcome.details.isPending ||
    !failedWith(
      outcome,
      "forbidden",
      "rejected",
      "conflict",
      "policy",
      "invalid_input",
      "not_found",
      "ambiguous",
      "config",
    ));

export const changedMeanwhile = (what: string, reasons?: Reason[]) =>
  new Failure("conflict", `It changed after the write was checked, so nothing was sent. ${what}`, {
    reasons,
  });
