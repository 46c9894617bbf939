import { Failure, orFailure } from "../core/failure.ts";
import { type Identifier, parseIdentifier } from "../records/input/identifier.ts";
import { inChunks } from "../records/local-filter/read.ts";
import type { Reader } from "../records/reader.ts";
import { allOf, anyOf } from "../servicenow/query/query.ts";
import type { Row } from "../servicenow/row.ts";
import { readTarget, type Target } from "./kinds/targets.ts";
import { allProblems } from "./prepare-batch.ts";

/** Whole records come with their journals, so a request takes few enough to stay well under the size limit. */
const RECORDS_PER_REQUEST = 25;

/** The rows that certainly are the only ones of their name; anything doubtful is left to be read by itself. */
async function readChunk(
  { incidents }: Reader,
  field: Identifier["field"],
  values: string[],
): Promise<[string, Row][]> {
  const page = await orFailure(
    incidents.find({ query: allOf(anyOf(field, values)), expected: allOf(), limit: 2 * values.length }),
  );
  if (page instanceof Failure) {
    if (page.details.isTooLarge || page.code === "timeout") return [];
    throw page;
  }
  if (page.hidden > 0 || page.nextOffset !== null) return [];
  return values.flatMap((value) => {
    const [row, twin] = page.rows.filter(
      (candidate) => candidate.values[field]?.toLowerCase() === value.toLowerCase(),
    );
    return row && !twin ? [[value, row]] : [];
  });
}

/** Reads many incidents in few requests. Gives, in the order asked, each one or why it cannot be had. */
export async function readTargets(
  reader: Reader,
  typed: string[],
  written: string[],
): Promise<(Target | Failure)[]> {
  const parsed = await Promise.all(
    typed.map((text) =>
      orFailure(Promise.resolve().then(() => parseIdentifier(text, reader.metadata.origin))),
    ),
  );
  const identifiers = parsed.filter(
    (identifier): identifier is Identifier => !(identifier instanceof Failure),
  );
  const chunks = (["number", "sys_id"] as const).flatMap((field) => {
    const values = [
      ...new Set(identifiers.filter((identifier) => identifier.field === field).map(({ value }) => value)),
    ];
    return inChunks(values, RECORDS_PER_REQUEST).map((chunk) => readChunk(reader, field, chunk));
  });
  const rows = new Map((await Promise.all(chunks)).flat());
  return Promise.all(
    parsed.map((identifier) => {
      if (identifier instanceof Failure) return identifier;
      const row = rows.get(identifier.value);
      return row ? { row } : orFailure(readTarget(reader, identifier, written));
    }),
  );
}

/** Each incident that was found, once. */
export const distinctTargets = (read: (Target | Failure)[]): Target[] => [
  ...new Map(
    read.flatMap((target) => (target instanceof Failure ? [] : [[target.row.id, target] as const])),
  ).values(),
];

/** Every incident, or one error that names each that cannot be had. */
export async function readAllTargets(reader: Reader, typed: string[]): Promise<Target[]> {
  const read = await readTargets(reader, typed, []);
  const failures = read.filter((target) => target instanceof Failure);
  if (failures.length > 0) throw allProblems(failures.map((failure) => ({ failure })));
  return distinctTargets(read);
}
