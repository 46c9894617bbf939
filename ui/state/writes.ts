// What every write from a view has in common.
import type { Incident, Reason, ViewMeta } from "../../src/core/results.ts";
import { asFailure, type CallFailure, mayCallTools } from "../bridge.ts";
import { commonWords } from "../words.ts";
import { readAgain } from "./reads.ts";
import {
  changed,
  current,
  failureNotice,
  type Notice,
  type PlacedNotice,
  state,
  tell,
  whilePending,
} from "./state.ts";

/** The name under which a write is pending. There is one at a time, so that each outcome is seen. */
export const WRITING = "write";

const refusalOf = (incident?: Incident) => (incident?.active === "false" ? "closed writes" : "writes");

/** Many instances freeze closed incidents, so a refusal on one of those says nothing of the open ones. */
export const areWritesRefused = (incident?: Incident) =>
  state.refused.has("writes") || state.refused.has(refusalOf(incident));

export function offerWritesAgain() {
  state.refused.delete("writes");
  state.refused.delete("closed writes");
  changed("title");
}

/** Whether to offer a change of this field. */
export const mayWrite = ({ writable }: ViewMeta, field: string, incident?: Incident) =>
  mayCallTools() && !areWritesRefused(incident) && writable.includes(field);

const isRefusedOutright = ({ meta: { reasons = [] } }: CallFailure) =>
  reasons.length > 0 && reasons.every(({ code, status }) => code === "forbidden" && status === 403);

/** Calls `check` once a write that may still arrive has had its time. */
export function checkLater(reasons: Reason[] | undefined, check: () => unknown) {
  const seconds = Math.max(0, ...(reasons ?? []).map((reason) => reason.seconds ?? 0));
  if (seconds > 0) setTimeout(check, (seconds + 1) * 1000);
}

interface Write extends Pick<PlacedNotice, "screen" | "place" | "subject"> {
  incident?: Incident;
  /** Sends, and says what came of it. Without a notice, nothing was sent. */
  send(): Promise<Notice | undefined>;
  /** Says more of a failure, from the screen as it has been read again. */
  review?(failure: CallFailure): Notice | undefined;
}

/** Reads whatever is shown by now, which need not be the screen that wrote. Says whether that worked. */
async function catchUp(): Promise<boolean> {
  const shown = current();
  if (!shown) return false;
  return readAgain(shown).then(
    () => true,
    () => false,
  );
}

/** Sends a write and reads the screen again. One notice tells of both. */
export const writing = ({ incident, send, review, ...placement }: Write) =>
  whilePending(WRITING, async () => {
    state.notices = {};

    const outcome = await send().catch((error) => {
      return failureNotice(asFailure(error));
    });
    if (!outcome) return;
    const { failure } = outcome;
    if (failure && isRefusedOutright(failure)) state.refused.add(refusalOf(incident));
    const notice = { ...outcome, ...placement };
    tell("write", notice);
    if (failure?.meta.isUntouched && failure.code !== "conflict") return;

    const isFresh = await catchUp();
    if (!isFresh) notice.text = () => `${outcome.text()} ${commonWords().notReadAgain}`;
    else if (failure) Object.assign(notice, review?.(failure));
    if (document.activeElement?.id === "write-notice") changed("write-notice");
  });
