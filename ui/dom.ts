export type Child = Node | string | number | false | null | undefined | Child[];

type Attributes = Record<string, string | number | boolean | undefined | ((event: Event) => void)>;

/** These would reorder what is around them. */
const DIRECTION_OVERRIDES = /[\u202a-\u202e\u2066-\u2069]/g;

function nodesOf(child: Child): (Node | string)[] {
  if (Array.isArray(child)) return child.flatMap(nodesOf);
  if (child === false || child === null || child === undefined) return [];
  return [child instanceof Node ? child : String(child).replace(DIRECTION_OVERRIDES, "")];
}

/** The only way that views make elements. Strings become text nodes, so ticket text is never markup. */
export function el<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Attributes = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.slice("on".length), value);
    else if (value !== undefined && value !== false)
      element.setAttribute(name, value === true ? "" : String(value));
  }
  element.append(...nodesOf(children));
  return element;
}

/** Replaces the page. Keyboard focus stays on the control with the same id, or else moves to the heading. */
export function show(...children: Child[]) {
  const hadFocus = document.hasFocus();
  const focused = document.activeElement?.id;
  document.querySelector("main")?.replaceChildren(...nodesOf(children));
  if (!hadFocus) return;
  const same = focused ? document.getElementById(focused) : null;
  (same && !same.hasAttribute("disabled") ? same : document.querySelector<HTMLElement>("h1"))?.focus({
    preventScroll: true,
  });
}
