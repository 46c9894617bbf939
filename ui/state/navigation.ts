import type { Arguments } from "../../src/core/results.ts";
import { type Answer, asFailure, mayCallTools, openLink } from "../bridge.ts";
import { commonWords } from "../words.ts";
import { addsSlas, readAgain, readScreen } from "./reads.ts";
import { isList, kindOf, type ListOrigin, newScreen, type Screen } from "./screens.ts";
import { changed, current, reading, state, tell } from "./state.ts";
import { asBoard } from "./task-lists.ts";

const CARD_PARTS = ["journal", "slas", "related", "tasks"];
const LASTING_REFUSALS = ["not_found", "forbidden", "policy"];

/** Shows the result that the host delivers. Drafts stay. */
export function begin(answer: Answer<object>) {
  const kind = kindOf(answer);
  const screen = newScreen(kind, kind === "tasks" ? asBoard(answer) : answer);
  Object.assign(state, { screens: [screen], notices: {}, noResult: undefined });
  changed();
  const lacksSlas =
    isList(screen) && addsSlas(answer.given) && screen.answer.value.records.some(({ sla }) => !sla);
  if (lacksSlas && mayCallTools()) void reading("refresh", () => readAgain(screen));
}

async function push(controlId: string, kind: Screen["kind"], given: Arguments, origin?: ListOrigin) {
  const from = current();
  const answer = await readScreen(kind, given);
  if (!from || from !== current()) return;
  from.leftBy = controlId;
  state.screens.push(newScreen(kind, answer, origin));
  state.notices = {};
  changed("title");
}

export const openList = (
  controlId: string,
  given: Arguments,
  origin?: ListOrigin,
  kind: "list" | "tasks" = "list",
) => reading(controlId, () => push(controlId, kind, given, origin));

export const openRecord = (controlId: string, kind: "incident" | "task", identifier: string) =>
  reading(controlId, async () => {
    try {
      await push(
        controlId,
        kind,
        kind === "task" || current()?.answer.meta.isRequester
          ? { identifier }
          : { identifier, include: CARD_PARTS },
      );
    } catch (error) {
      if (LASTING_REFUSALS.includes(asFailure(error).code)) state.refused.add(identifier);
      throw error;
    }
  });

export const refresh = (screen: Screen) =>
  reading("refresh", async () => {
    await readAgain(screen);
    screen.editing.sent = undefined;
    if (state.notices.write?.tone !== "error") state.notices.write = undefined;
  });

/** Shows the screen before at once, as it was left, and then reads it again. */
export async function goBack() {
  const screen = state.screens.at(-2);
  if (!screen) return;
  state.screens.pop();
  state.notices = {};
  const { leftBy = "title" } = screen;
  changed(leftBy, "title");
  await reading(`back to ${screen.serial}`, async () => {
    await readAgain(screen);
    // The row may have moved or left. The focus follows it, unless the person has taken the focus elsewhere.
    if (screen === current() && document.activeElement?.id === leftBy) changed(leftBy, "title");
  });
}

/** A host may refuse to open a link, and the person can then still copy it. */
export async function followLink(url: string) {
  const screen = current();
  if ((await openLink(url)) || !screen) return;
  tell("read", { tone: "warning", text: () => commonWords().linkRefused(url), screen, place: "top" });
}
