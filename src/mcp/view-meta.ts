import { Failure, orFailure } from "../core/failure.ts";
import type {
  Arguments,
  FieldMeta,
  Incident,
  IncidentCount,
  IncidentList,
  ViewFailure,
  ViewMeta,
} from "../core/results.ts";
import { unique } from "../core/words.ts";
import { listsBehind } from "../features/reports/lists-behind.ts";
import { fieldOf, type Schema } from "../instance/schema.ts";
import { NO_RISKS } from "../policy/leaks.ts";
import { allowsEffect, type Effect } from "../policy/tools.ts";
import type { Context } from "../records/context.ts";
import { formFields } from "../tools/text/incident.ts";
import type { Tool } from "../tools/tool.ts";
import type { Requester } from "../writes/context.ts";
import type { Backend } from "./backend.ts";

/** Reads that have no view of their own, and that a view calls. */
const CALLED_BY_VIEWS = ["get_task", "find_similar_incidents", "suggest_routing", "export_incidents"];
const CHOICE_FILTERS = ["state", "priority", "category"];

export const concernsViews = ({ hasView, effect, name }: Tool) =>
  hasView || effect !== "read" || CALLED_BY_VIEWS.includes(name);

export const failureMeta = (failure: ViewFailure) => ({ "servicenow/failure": failure });

function describeField(schema: Schema, name: string, withChoices: boolean): FieldMeta {
  const { label, kind, choices = [] } = fieldOf(schema, name);
  return {
    label,
    isTime: kind === "time" || kind === "unknown",
    choices: withChoices ? Object.fromEntries(choices.map(({ value, label }) => [value, label])) : undefined,
  };
}

export async function viewMeta(
  { surface, mayWrite = true }: Backend,
  context: Context,
  { tool, given, value, requester }: { tool: Tool; given: Arguments; value: object; requester: Requester },
): Promise<Record<string, ViewMeta>> {
  const { metadata, policy, warnings } = context;
  const view = await metadata.view();
  const { records = [], group_by = [] } = value as Partial<IncidentList & IncidentCount>;
  const form = "_labels" in value ? formFields(value as Incident, view, "fields" in given) : undefined;
  const me = form && (await orFailure(metadata.instance.identity()));
  const filtered = CHOICE_FILTERS.filter((name) => name in given);
  const names = unique([...(form ?? []), ...records.flatMap(Object.keys), ...group_by, ...filtered]);
  const cannotBeApproved = policy.needsApproval({ isInternal: true }, NO_RISKS, false) && !requester.approve;
  const allows = (field: string, effect: Effect) =>
    mayWrite && allowsEffect(surface, effect) && !policy.hides(field) && !cannotBeApproved;
  return {
    "servicenow/view": {
      fields: Object.fromEntries(
        names.map((name) => [name, describeField(view.schema, name, filtered.includes(name))]),
      ),
      form,
      // A view of a read shows its own filter and totals. One of a write must also say what the write reaches.
      warnings: [...warnings.list(), ...(tool.effect === "read" ? [] : warnings.notes())],
      given: tool.effect === "read" ? given : undefined,
      readAt: metadata.now(),
      mayAssign: allows("assigned_to", "change"),
      mayAddNote: allows("work_notes", "note"),
      taskTables: policy.taskTables,
      scope: tool.hasView && (await policy.groups())?.map(({ name }) => name),
      lists: "groups" in value ? await listsBehind(context, given, value as IncidentCount) : undefined,
      me: me instanceof Failure ? undefined : me?.id,
      value: surface.RESULTS === "text" ? value : undefined,
    },
  };
}
