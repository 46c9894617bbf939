// All that the views remember. An action changes it and calls `changed`, and the page is drawn from it alone.
import type { Reason, ViewWarning } from "../../src/core/results.ts";
import { asFailure, type CallFailure } from "../bridge.ts";
import { failureWords } from "../reasons/general.ts";
import { commonWords } from "../words.ts";
import type { Screen } from "./screens.ts";

export interface Notice {
  tone: "success" | "warning" | "error";
  /** A function, so that it follows the locale. */
  text(): string;
  warnings?: ViewWarning[];
  failure?: CallFailure;
  reasons?: Reason[];
  link?: { url: string; label(): string };
}

export interface PlacedNotice extends Notice {
  screen: Screen;
  /** Where on that screen it shows. If the person has moved on, it shows at the top, under `subject`. */
  place: string;
  subject?(): string;
}

interface State {
  /** The navigation stack. The last screen is shown. */
  screens: Screen[];
  /** Set when the call that opened the view gave no result. */
  noResult?: { failure?: CallFailure };
  /** The names of the actions that are under way. */
  pending: Set<string>;
  /** What was refused, and so is no longer offered: `writes`, `closed writes`, `slas`, or a record's identifier. */
  refused: Set<string>;
  /** A write has a notice of its own, so that no read can displace it. */
  notices: { read?: PlacedNotice; write?: PlacedNotice };
}

export const state: State = {
  screens: [],

  pending: new Set(),
  refused: new Set(),
  notices: {},
};

export const current = () => state.screens.at(-1);

type Draw = (reveal: string[]) => void;

let draw: Draw = () => {};

export function onChange(listener: Draw) {
  draw = listener;
}

/** Draws the page. Of the element ids in `reveal`, the first that exists is brought into view, with the focus. */
export const changed = (...reveal: string[]) => draw(reveal);

export function tell(source: keyof State["notices"], notice: PlacedNotice) {
  state.notices[source] = notice;
  changed(`${source}-notice`);
}

export const failureNotice = (failure: CallFailure): Notice => ({
  tone: "error",
  text: () =>
    `${failureWords()[failure.code]}${failure.meta.isUntouched ? ` ${commonWords().nothingChanged}` : ""}`,
  failure,
  reasons: failure.meta.reasons,
});

/** Runs `work`, unless an action of this name is under way. */
export async function whilePending(name: string, work: () => Promise<void>) {
  if (state.pending.has(name)) return;
  state.pending.add(name);
  changed();
  try {
    await work();
  } finally {
    state.pending.delete(name);
    changed();
  }
}

/** Runs an action that only reads. If it fails while its screen is shown, a notice at `place` says so. */
export const reading = (name: string, work: () => Promise<void>, place = "top") =>
  whilePending(name, async () => {
    const screen = current();
    state.notices.read = undefined;
    try {
      await work();
    } catch (error) {
      if (screen && screen === current()) tell("read", { ...failureNotice(asFailure(error)), screen, place });
    }
  });
