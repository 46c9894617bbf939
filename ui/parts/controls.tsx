import type { ComponentChildren } from "preact";
import { mayCallTools } from "../bridge.ts";
import { openRecord } from "../state/navigation.ts";
import { state } from "../state/state.ts";

export interface Parent {
  children?: ComponentChildren;
}

interface ActionProps extends Parent {
  /** Also the name under which its work is pending, unless `waitsFor` gives another. */
  id: string;
  waitsFor?: string;
  look?: string;
  isDisabled?: boolean;
  /** The second click of a double click is ignored, as it may have been meant for what was there before. */
  isDeliberate?: boolean;
  onPress(): unknown;
}

/** A button that calls a tool. It is absent where the host cannot, and keeps the focus while it waits. */
export function Action({
  id,
  waitsFor = id,
  look,
  isDisabled,
  isDeliberate,
  onPress,
  children,
}: ActionProps) {
  if (!mayCallTools()) return null;
  const isIdle = !isDisabled && !state.pending.has(waitsFor);
  return (
    <button
      type="button"
      id={id}
      class={look}
      aria-disabled={!isIdle || undefined}
      onClick={({ detail }) => isIdle && !(isDeliberate && detail > 1) && onPress()}
    >
      {children}
    </button>
  );
}

interface RecordLinkProps {
  number: string;
  /** Tells this link from others to the same record on the screen. */
  place: string;
  /** Null for a record that is known not to open. */
  kind?: "incident" | "task" | null;
  identifier?: string;
}

/** A number that opens its card, or plain text where that would be refused. */
export function RecordLink({ number, place, kind = "incident", identifier = number }: RecordLinkProps) {
  if (!kind || !mayCallTools() || state.refused.has(identifier))
    return <strong class="number">{number}</strong>;
  const id = `${place}-${identifier}`;
  return (
    <Action id={id} look="link number" onPress={() => openRecord(id, kind, identifier)}>
      {number}
    </Action>
  );
}

/** A text box that is as high as its text. */
export const rowsFor = (text: string) => Math.min(20, Math.max(2, text.split("\n").length));

export const onEscape = (close: () => unknown) => ({
  onKeyDown: ({ key }: KeyboardEvent) => key === "Escape" && close(),
});

/** Makes a whole row a target for the pointer. The keyboard has the link in it. */
export const opensItsRecord = {
  onClick({ target, currentTarget }: MouseEvent) {
    const isOnControl = target instanceof Element && target.closest("button, label");
    if (isOnControl || getSelection()?.isCollapsed === false || !(currentTarget instanceof Element)) return;
    currentTarget.querySelector<HTMLElement>("button.number")?.click();
  },
};
