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
export function holdsOrAltered(row: Row, planned: Planned): boolean {
  const [stored, sent] = [row.values[planned.field.name] ?? "", asText(planned.value)];
  const isFull =
    stored.length >= SHORTEST_CUT && stored.length === (planned.field.maxLength ?? stored.length);
  return (
    holds(row, planned) || (isFull && sent.startsWith(stored)) || lostCharacters(stored.trim(), sent.trim())
  );
}
