// What a list's numbers and a table's merged cells mean, which the text of their elements does not hold.
import type { Element } from "hast";
import { roman } from "../roman.ts";

/** Spans count up to this column, which keeps a table no larger than a multiple of its HTML. */
const MAX_SPANNED_COLUMNS = 30;
const LIST_STYLES = new Map([
  ["lower-alpha", "a"],
  ["upper-alpha", "A"],
  ["lower-roman", "i"],
  ["upper-roman", "I"],
]);

export const childrenOf = ({ children }: Element, tags: RegExp) =>
  children.filter((child): child is Element => child.type === "element" && tags.test(child.tagName));

/** The value of one property in an element's own `style`. */
export const styleOf = ({ properties }: Element, name: string) =>
  new RegExp(`(?:^|;)\\s*${name}\\s*:\\s*([^;]*)`, "i").exec(String(properties.style ?? ""))?.[1]?.trim();

const lettered = (number: number): string =>
  number < 1 ? "" : lettered(Math.floor((number - 1) / 26)) + String.fromCharCode(97 + ((number - 1) % 26));

function numeral(number: number, type: string): string {
  if (!/^[ai]$/i.test(type) || number < 1 || number >= 4000) return String(number);
  const lower = /a/i.test(type) ? lettered(number) : roman(number);
  return type === type.toLowerCase() ? lower : lower.toUpperCase();
}

const typeOf = (list: Element) =>
  String(LIST_STYLES.get(styleOf(list, "list-style(?:-type)?") ?? "") ?? list.properties.type);

/** Puts its number or a dash before each item. */
export function markItems(list: Element) {
  const items = childrenOf(list, /^li$/);
  const { start, reversed } = list.properties;
  const step = reversed ? -1 : 1;
  const wholeOr = (value: unknown, otherwise: number) =>
    /^-?\d+$/.test(`${value}`) ? Number(value) : otherwise;
  let next = wholeOr(start, reversed ? items.length : 1);
  for (const { properties, children } of items) {
    const number = wholeOr(properties.value, next);
    const mark = list.tagName === "ol" ? `${numeral(number, typeOf(list))}.` : "-";
    children.unshift({ type: "text", value: `${mark} ` });
    next = number + step;
  }
}

/** Whether Markdown, which only counts up in digits, would number it otherwise. */
export const isIrregular = (list: Element) =>
  Boolean(list.properties.reversed) ||
  /^[ai]$/i.test(typeOf(list)) ||
  childrenOf(list, /^li$/).some(({ properties }) => properties.value !== undefined);

export const AS_LEFT = "(as left)";

/** Each row's cells, with words wherever a merged one reaches, so that those after it stay under their headings. */
export function gridOf(table: Element): { row: Element; cells: (Element | string)[] }[] {
  const rows = [table, ...childrenOf(table, /^t(head|body|foot)$/)].flatMap((part) =>
    childrenOf(part, /^tr$/),
  );
  const spannedUntil: number[] = [];
  return rows.map((row, line) => {
    const cells: (Element | string)[] = [];
    const passSpanned = () => {
      while ((spannedUntil[cells.length] ?? 0) > line) cells.push("(as above)");
    };
    for (const cell of childrenOf(row, /^t[dh]$/)) {
      passSpanned();
      const { colSpan, rowSpan } = cell.properties;
      const room = MAX_SPANNED_COLUMNS - cells.length;
      for (let part = 0; part < Math.max(1, Math.min(Number(colSpan) || 1, room)); part++) {
        if (room > 0) spannedUntil[cells.length] = line + (Number(rowSpan) || 1);
        cells.push(part === 0 ? cell : AS_LEFT);
      }
    }
    passSpanned();
    return { row, cells };
  });
}
