import { invalid } from "../../core/failure.ts";
import type { Incident } from "../../core/results.ts";
import { parseIdentifier } from "../../records/input/identifier.ts";
import { INCIDENTS } from "../../tables/incident/table.ts";
import type { Fields } from "../../tables/planned.ts";
import type { Call } from "../call.ts";
import { presentWrite } from "./present-write.ts";
import type { ConsentArguments, FieldArguments } from "./top-level.ts";
import { consentsOf, gatherFields } from "./top-level.ts";

interface UpdateArguments extends FieldArguments, ConsentArguments {
  identifier: string;
  dry_run?: boolean;
  expected_version?: string;
  allow_duplicate?: boolean;
}

export async function updateIncident(call: Call, given: UpdateArguments): Promise<Incident> {
  const identifier = parseIdentifier(given.identifier, call.metadata.origin);
  const write = await call.writer.update(INCIDENTS, identifier, gatherFields(given), {
    ...consentsOf(given),
    expectedVersion: given.expected_version,
    allowDuplicate: given.allow_duplicate,
  });
  return presentWrite(call, await call.writer.runOne(write, given.dry_run));
}

interface ResolveArguments extends ConsentArguments {
  identifier: string;
  code: string;
  notes: string;
  fields?: Fields;

  dry_run?: boolean;
}

export async function resolveIncident(call: Call, given: ResolveArguments): Promise<Incident> {
  const { code, notes, fields = {}, ...rest } = given;
  await call.metadata.schema();
  const resolution = { state: call.metadata.resolvedStates[0] ?? "", close_code: code, close_notes: notes };
  const repeated = Object.keys(fields).find((name) => name in resolution);
  if (repeated) throw invalid(`\`${repeated}\` is set by this tool; leave it out of \`fields\`.`);
  return updateIncident(call, { ...rest, fields: { ...resolution, ...fields } });
}
