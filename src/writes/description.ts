// Prepared writes as the person who must approve them reads them. Values are given whole and in quotes, so
// that none can fake a line of ours.

import { groupLines } from "../core/grouped-lines.ts";
import type { FieldChange } from "../core/results.ts";
import { counted, listed, unique } from "../core/words.ts";
import type { Metadata } from "../instance/metadata.ts";
import { fieldOf, type Schema } from "../instance/schema.ts";
import type { Risks } from "../policy/leaks.ts";
import { NO_RISKS } from "../policy/leaks.ts";
import type { PreparedWrite, ShownWrite } from "./write.ts";

/** Past this, a new value that several records share is said once, apart from their old values. */
const SHORT_VALUE = 60;

function changeLine(schema: Schema, change: FieldChange): string {
  const { field, status, from, to, from_label, to_label, requested, automatic } = change;
  const old = from ? `${JSON.stringify(from_label ?? from)} → ` : "";
  const note = automatic
    ? " (set by the instance)"
    : status !== "planned" && ` (${JSON.stringify(requested)} is asked for, and is not expected to take)`;
  return `${fieldOf(schema, field).label}: ${old}${JSON.stringify(to_label ?? to)}${note || ""}`;
}

function cascadeLines({ cascade: { children, unnamed }, table }: ShownWrite): string[] {
  const { noun } = table.spec;
  const numbers = children.map(({ number }) => number);
  if (unnamed === null) return [`It may also reach other ${noun}s, which cannot be named.`];
  if (numbers.length + unnamed === 0) return [];
  const names = [...numbers, ...(unnamed > 0 ? [`${unnamed} that cannot be shown`] : [])];
  return [
    `Also reaches ${counted(numbers.length + unnamed, `child ${noun}`)}, with the same notes and state: ${names.join(", ")}.`,
  ];
}

export function riskLines({ leaks, mayParaphrase, newNoteReaders }: Risks = NO_RISKS): string[] {
  if (leaks.length > 0) return leaks.map((leak) => `Possible leak: ${leak}`);
  const paraphrase = `The assistant has read internal text of ${listed(mayParaphrase.toSorted(), 5)}. Check that this text gives none of that away.`;
  return [
    ...(mayParaphrase.length > 0 ? [paraphrase] : []),
    ...newNoteReaders.map((name) => `${JSON.stringify(name)} would be mailed the work notes from now on.`),
  ];
}

async function linesOf(metadata: Metadata, write: ShownWrite, isInBatch: boolean): Promise<string[]> {
  const schema = await metadata.schema(write.table.spec.table);
  const changeLines = (change: FieldChange) =>
    isInBatch && change.from && change.to.length > SHORT_VALUE
      ? [
          changeLine(schema, { ...change, from: "" }),
          `${fieldOf(schema, change.field).label} was: ${JSON.stringify(change.from_label ?? change.from)}`,
        ]
      : [changeLine(schema, change)];
  const { texts = [], callerName } = write.audience;
  return [
    ...riskLines(write.risks),
    ...(write.details ?? []),
    ...write.changes.flatMap(changeLines),
    ...(write.reasons ?? []),
    ...(texts.length > 0 && callerName ? [`The caller is ${JSON.stringify(callerName)}.`] : []),
    `Seen by: ${write.audience.description}.`,
    ...cascadeLines(write),
  ];
}

export const callersTold = (writes: PreparedWrite[]) =>
  unique(writes.flatMap(({ toldCallers = [] }) => toldCallers)).length;

/** Under a batch's heading, what all share is said once, and the rest by number. */
export async function describeWrites(
  metadata: Metadata,
  writes: ShownWrite[],
  heading?: string,
): Promise<string> {
  const records = await Promise.all(
    writes.map(async (write) => ({
      title: write.title,
      number: write.record.number ?? `New ${write.table.spec.noun}`,
      lines: await linesOf(metadata, write, heading !== undefined),
    })),
  );
  if (heading === undefined)
    return records.map(({ title, lines }) => [title, ...lines].join("\n")).join("\n\n");
  const told = callersTold(writes);
  return [
    heading,
    records.map(({ number }) => number).join(", "),
    ...groupLines(records).map(({ line, numbers }) => (numbers ? `${numbers.join(", ")}: ${line}` : line)),
    ...(told > 0 ? [`${counted(told, "caller")} will be told.`] : []),
  ].join("\n");
}
