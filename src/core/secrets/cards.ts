import cardValidator from "card-validator";
import type { Secret } from "./marker.ts";

const SPACE = String.raw`(?:[ \u00a0.-]|&nbsp;)`;
/** Grouped as on a card, or unbroken. A part of a longer id, a decimal or a path is not a number of its own. */
const CANDIDATE = new RegExp(
  String.raw`(?<=^|[^\w%./+-]|\\n|\D\.)[2-6]\d{3}(?:\d{10,12}|${SPACE}\d{6}${SPACE}\d{4,5}|(?:${SPACE}\d{4}){3})(?!\w|[.-]\w)`,
  "g",
);

/** Numbers that have an issuer's prefix and length, and a right Luhn digit. */
export function cardNumbersIn(text: string): Secret[] {
  if (!/[2-6]\d{3}(?:\d{10}|\D{1,6}\d{4})/.test(text)) return [];
  return Array.from(text.matchAll(CANDIDATE)).flatMap(({ 0: written, index }) =>
    cardValidator.number(written.replace(/\D/g, ""), { luhnValidateUnionPay: true }).isValid
      ? [{ kind: "card number", start: index, end: index + written.length }]
      : [],
  );
}
