// What every write from a view has in common.
import type { Incident, ViewMeta } from "../../src/core/results.ts";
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

export function permissions({ mayAssign, mayAddNote }: ViewMeta, incident?: Incident) {
  const mayWrite = mayCallTools() && !areWritesRefused(incident);
  return { mayAssign: mayWrite && mayAssign, mayAddNote: mayWrite && mayAddNote };
}

interface Write extends Pick<PlacedNotice, "screen" | "place" | "subject"> {
  incident?: Incident;
  /** Sends, and says what came of it. Without a notice, nothing was sent. */
  send(): Promise<Notice | undefined>;
  /** Adds to a failure what the screen shows once it has been read again. */
  explain?(failure: CallFailure): string;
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
export const writing = ({ incident, send, explain, ...placement }: Write) =>
  whilePending(WRITING, async () => {
    state.notices = {};
    let failure: CallFailure | undefined;
    const outcome = await send().catch((error) => {
      failure = asFailure(error);
      return failureNotice(failure);
    });
    if (!outcome) return;
    if (failure?.code === "forbidden" && failure.meta.status === 403) state.refused.add(refusalOf(incident));
    const notice = { ...outcome, ...placement };
    tell("write", notice);
    if (failure?.meta.isUntouched && failure.code !== "conflict") return;

    const isFresh = await catchUp();
    const more = () => (isFresh ? failure && explain?.(failure) : commonWords().notReadAgain);
    notice.text = () => [outcome.text(), more()].filter(Boolean).join(" ");
    if (document.activeElement?.id === "write-notice") changed("write-notice");
  });
