// Brings what has changed into view.

/** A host resizes the frame a moment after its content changes, which can move the target out of view again. */
const RESIZE_WAIT_MS = 1000;

let revealed: { element: HTMLElement; at: number } | undefined;

function scrollTo(element: HTMLElement) {
  // Scroll a heading's whole section, or a number's whole row, into view.
  const whole = element.closest(element.matches("h1, h2") ? "header, section" : "tr, li");
  whole?.scrollIntoView({ block: "nearest" });
  element.scrollIntoView({ block: "nearest" });
}

addEventListener("resize", () => {
  if (revealed && performance.now() - revealed.at < RESIZE_WAIT_MS) scrollTo(revealed.element);
});

/** Someone who has gone on to type, here or in the chat, is left where they are. */
export function mayTakeFocus(): boolean {
  return document.hasFocus() && !document.activeElement?.matches("textarea, input[type=text]");
}

/** Focuses the first of these elements that exists. */
export function reveal(ids: string[]) {
  const element = ids.map((id) => document.getElementById(id)).find(Boolean);
  if (!element) return;
  element.focus({ preventScroll: true });
  scrollTo(element);
  revealed = { element, at: performance.now() };
}
