// Why something failed or needs care, as values for a view.
import type { Candidate, Reason } from "./codes.ts";
import { type Failure, isRefusal } from "./failure.ts";

export const reasonsOf = ({ code, message, details }: Failure): Reason[] =>
  details.reasons ?? [{ code, message, text: details.reason, status: details.status }];

/** For a part of an answer that could not be read. Only a refusal says anything about the account's rights. */
export function unreadPart(failure: Failure, part?: string): Reason[] {
  if (failure.code === "policy") return [{ code: "hidden_by_policy" }];
  return [{ code: isRefusal(failure) ? "part_closed" : "part_failed", text: part }];
}

/** Namesakes go by their user name, or else by their sys_id. */
export const candidatesOf = (
  records: { id: string; name: string; userName?: string; detail?: string }[],
): Candidate[] =>
  records.map(({ id, name, userName, detail }) => ({
    value: records.filter((other) => other.name === name).length > 1 ? userName || id : name,
    name,
    detail,
  }));
