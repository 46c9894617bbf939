// Text that the instance stores, but not quite as it was sent.

import type { Row } from "../../servicenow/row.ts";
import { asText } from "../../servicenow/row.ts";
import type { Planned } from "../../tables/planned.ts";
import { holds } from "../../tables/planned.ts";

const SHORTEST_CUT = 80;

/** A database with three-byte UTF-8 stores each character past U+FFFF, such as an emoji, as question marks. */
export function lostCharacters(stored: string, sent: string): boolean {
  const isWide = (text: string) => /[\u{10000}-\u{10ffff}]/u.test(text);
  const blurred = (text: string) => text.replace(/[?\ufffd\u{10000}-\u{10ffff}]+/gu, "?");
  return isWide(sent) && !isWide(stored) && blurred(stored) === blurred(sent);
}

/** Whether the record holds the value, allowing for lost characters and for a column that cuts long text. */
export function holdsOrAltered(row: Row, planned: Planned, columnLength = planned.field.maxLength): boolean {
  const [stored, sent] = [row.values[planned.field.name] ?? "", asText(planned.value)];
  const isCut = planned.field.kind !== "list" && stored.length === columnLength && sent.startsWith(stored);
  return holds(row, planned) || isCut || lostCharacters(stored.trim(), sent.trim());
}

/**
 * The same for a new record, where a column of unknown length may have cut the text too. On an older record such a
 * beginning proves nothing: it may be the value that the write was to add to.
 */
export function wasCreatedWith(row: Row, planned: Planned): boolean {
  const { length } = row.values[planned.field.name] ?? "";
  return holdsOrAltered(row, planned, planned.field.maxLength ?? Math.max(length, SHORTEST_CUT));
}
