import { Failure } from "../../core/failure.ts";
import type { Row } from "../../servicenow/row.ts";
import type { CellKey } from "./cells.ts";
import { DIMENSIONS, type Moment } from "./dimensions.ts";
import { ENDING_FIELDS } from "./metrics.ts";
import type { CountRequest } from "./request.ts";

/** The fields that a row needs in order to be placed. */
export function placingFields({ groupBy, dateField, spans }: CountRequest): string[] {
  const forDimension = (name: string) => (name === "age" ? ENDING_FIELDS : [dateField]);
  return [
    ...groupBy.flatMap((name) => (DIMENSIONS.has(name) ? forDimension(name) : [name])),
    ...(spans.length > 1 ? [dateField] : []),
  ];
}

export function assertReadable({ values }: Row, fields: string[]) {
  const unreadable = fields.find((field) => !(field in values));
  if (unreadable)
    throw new Failure(
      "forbidden",
      `\`${unreadable}\` is not readable on every incident, so nothing can be counted by it.`,
    );
}

export function placeOf({ groupBy, zone }: CountRequest, row: Row, bucket: number, moment: Moment): CellKey {
  const place: CellKey = { bucket, values: {}, labels: {} };
  for (const name of groupBy) {
    const dimension = DIMENSIONS.get(name);
    const [value = "", label = ""] = dimension
      ? (dimension.choices[dimension.indexOf(moment, zone)] ?? [])
      : [row.values[name], row.labels[name]];
    place.values[name] = value;
    place.labels[name] = label;
  }
  return place;
}

/** -1 for a time outside every bucket. */
export const bucketAt = ({ spans }: CountRequest, at: number) =>
  spans.findIndex(({ from, to }) => at >= from && at < to);
