import { directoryOf, type Named } from "../instance/references.ts";
import type { Field } from "../instance/schema.ts";
import { parseIdentifier } from "../records/input/identifier.ts";
import type { Reader } from "../records/reader.ts";
import { INCIDENT } from "../records/spec.ts";
import { isSysId } from "../servicenow/row.ts";

/** The record that a value written to a reference field means. */
export async function findReferenced(
  { incidents, metadata, policy }: Reader,
  { target = "", targetName }: Field,
  text: string,
): Promise<Named> {
  // Linking makes a parent's notes and state flow into this incident, so the parent must be in scope too.
  if (target === INCIDENT.table && (!isSysId(text) || policy.hasScope)) {
    const { id, values } = await incidents.locate(parseIdentifier(text, metadata.origin), []);
    return { id, name: values.number ?? id };
  }
  return isSysId(text)
    ? { id: text, name: text }
    : metadata.resolveAfresh(directoryOf(target, targetName), text);
}
