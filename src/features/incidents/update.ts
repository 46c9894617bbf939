import { invalid } from "../../core/failure.ts";
import type { Incident } from "../../core/results.ts";
import { parseIdentifier } from "../../records/input/identifier.ts";
import type { Fields } from "../../writes/plan/normalise.ts";
import { type FieldArguments, gatherFields } from "../../writes/top-level.ts";
import type { Call } from "../call.ts";
import { presentWrite } from "./present-write.ts";

interface UpdateArguments extends FieldArguments {
  identifier: string;
  dry_run?: boolean;
  expected_version?: string;
  allow_duplicate?: boolean;
}

export async function updateIncident(
  call: Call,
  given: UpdateArguments,
  sparesOpenChildren = false,
): Promise<Incident> {
  const { fields, implications } = gatherFields(given);
  const result = await call.writer.update(parseIdentifier(given.identifier, call.metadata.origin), fields, {
    ...implications,
    isDryRun: given.dry_run,
    expectedVersion: given.expected_version,
    allowDuplicate: given.allow_duplicate,
    sparesOpenChildren,
  });
  return presentWrite(call, result, given.dry_run);
}

interface ResolveArguments {
  identifier: string;
  code: string;
  notes: string;
  fields?: Fields;
  include_children?: boolean;
  dry_run?: boolean;
}

export function resolveIncident(call: Call, given: ResolveArguments): Promise<Incident> {
  const { identifier, code, notes, fields = {}, dry_run } = given;
  const resolution = { state: call.metadata.resolvedStates[0] ?? "", close_code: code, close_notes: notes };
  const repeated = Object.keys(fields).find((name) => name in resolution);
  if (repeated) throw invalid(`\`${repeated}\` is set by this tool; leave it out of \`fields\`.`);
  return updateIncident(
    call,
    { identifier, fields: { ...resolution, ...fields }, dry_run },
    !given.include_children,
  );
}
