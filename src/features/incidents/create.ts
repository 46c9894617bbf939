import { SECOND } from "../../core/clock.ts";
import { invalid, startInBackground } from "../../core/failure.ts";
import type { Incident } from "../../core/results.ts";
import type { Row } from "../../servicenow/row.ts";
import { INCIDENTS } from "../../tables/incident/table.ts";
import type { Table } from "../../tables/table.ts";
import type { Call } from "../call.ts";
import { searchLookAlikes } from "../triage/look-alikes.ts";
import { suggestRouting } from "../triage/routing.ts";
import { ranking } from "../triage/subject.ts";
import { presentWrite } from "./present-write.ts";
import type { ConsentArguments, FieldArguments } from "./top-level.ts";
import { consentsOf, gatherFields } from "./top-level.ts";

const LOOK_ALIKE_TIMEOUT = 2 * SECOND;
const ROUTING_TIMEOUT = 2 * SECOND;

/** Only the stored record shows whether an assignment rule took it. The suggestion is a courtesy, so a failure gives none. */
async function ifUnrouted(call: Call, { id, values }: Row): Promise<Incident["_unrouted"]> {
  // A suggestion is drawn from other people's tickets.
  if (call.policy.isRequester) return undefined;
  if (values.assignment_group !== "" || values.assigned_to || values.active === "false") return undefined;
  // Within a scope no suggestion is confident.
  if (call.policy.hasScope) return {};
  const routing = await suggestRouting(call.sideReader(ROUTING_TIMEOUT), { identifier: id }).catch(
    () => undefined,
  );
  return {
    suggested_group: routing?.suggestions.assignment_group?.find(({ confident }) => confident)?.label,
  };
}

interface CreateArguments extends FieldArguments, ConsentArguments {
  short_description: string;
  idempotency_key?: string;
  allow_duplicate?: boolean;
  dry_run?: boolean;
}

export async function createIncident(
  call: Call,
  given: CreateArguments,
  table: Table = INCIDENTS,
): Promise<Incident> {
  if (given.fields && "short_description" in given.fields)
    throw invalid("Give `short_description` once, as its own argument, not in `fields` too.");
  const fields = { short_description: given.short_description, ...gatherFields(given) };
  startInBackground(ranking());
  const creation = await call.writer.creation(table, {
    ...consentsOf(given),
    fields,
    idempotencyKey: given.idempotency_key,
    allowDuplicate: given.allow_duplicate,
  });
  const lookAlikesOf = searchLookAlikes(call.sideReader(LOOK_ALIKE_TIMEOUT), creation.plan);
  const result = await call.writer.runOne(creation, given.dry_run);
  const [similar, unrouted] = await Promise.all([
    lookAlikesOf(result.row.id),
    result.status === "written" ? ifUnrouted(call, result.row) : undefined,
  ]);
  return {
    ...(await presentWrite(call, result)),
    _unrouted: unrouted,
    _similar: similar?.length ? similar : undefined,
  };
}
