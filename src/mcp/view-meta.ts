import { Failure, orFailure } from "../core/failure.ts";
import { candidatesOf } from "../core/reasons.ts";
import type {
  Arguments,
  FieldMeta,
  Incident,
  IncidentCount,
  IncidentList,
  ViewFailure,
  ViewMeta,
} from "../core/results.ts";
import type { Warning } from "../core/warnings.ts";
import { unique } from "../core/words.ts";
import type { Call } from "../features/call.ts";
import type { Reference } from "../features/directory/lookup.ts";
import { listsBehind } from "../features/reports/lists-behind.ts";
import { DIRECTORIES } from "../instance/references.ts";
import { fieldOf, type Schema } from "../instance/schema.ts";
import { INTERNAL_FIELDS, STATE } from "../instance/stock.ts";
import { NO_RISKS } from "../policy/leaks.ts";
import { requesterMayWrite } from "../policy/requester.ts";
import { allowsEffect } from "../policy/tools.ts";
import { INCIDENT } from "../records/spec.ts";
import { isSysId } from "../servicenow/row.ts";
import { APPROVALS } from "../tables/task/approvals.ts";
import { formFields } from "../tools/text/incident.ts";
import type { Tool } from "../tools/tool.ts";
import type { Requester } from "../writes/context.ts";
import type { Backend } from "./backend.ts";

/** Reads that have no view of their own, and that a view calls. */
const CALLED_BY_VIEWS = [
  "find_similar_incidents",
  "suggest_routing",
  "export_incidents",
  "lookup_references",
];
const CHOICE_FILTERS = ["state", "priority", "category"];
const NAMED_FILTERS = {
  group: DIRECTORIES.group,
  assigned_to: DIRECTORIES.user,
  caller: DIRECTORIES.user,
  ci: DIRECTORIES.ci,
};
/** The fields that the views' forms set. */
const EDITED = [
  "assigned_to",
  "assignment_group",
  "state",
  "hold_reason",
  "close_code",
  "close_notes",
  "category",
  "subcategory",
  "cmdb_ci",
  "urgency",
  "comments",
  "work_notes",
];

export const concernsViews = ({ hasView, effect, name }: Tool) =>
  hasView || effect !== "read" || CALLED_BY_VIEWS.includes(name);

export const failureMeta = (failure: ViewFailure) => ({ "servicenow/failure": failure });

function describeField(schema: Schema, name: string, withChoices: boolean): FieldMeta {
  const { label, kind, choices, choicesPartial } = fieldOf(schema, name);
  return {
    label,
    isTime: kind === "time" || kind === "unknown",
    mayBeBoolean: kind === "boolean" || kind === "unknown",
    ...(withChoices &&
      choices && {
        choices: Object.fromEntries(choices.map(({ value, label }) => [value, label])),
        hasMoreChoices: choicesPartial,
      }),
  };
}

/** A filter that was given as a sys_id is shown by its record's name. */
async function namesOfFilters({ lookups }: Call, given: Arguments): Promise<Record<string, FieldMeta>> {
  const named = Object.entries(NAMED_FILTERS).map(async ([filter, directory]) => {
    const id = String(given[filter]).toLowerCase();
    const row = isSysId(id) && (await orFailure(lookups.entry(directory, id, ["name"])));
    const name = row && !(row instanceof Failure) && row.values.name;
    return name
      ? [[filter, { label: filter, isTime: false, mayBeBoolean: false, choices: { [id]: name } }] as const]
      : [];
  });
  return Object.fromEntries((await Promise.all(named)).flat());
}

const candidatesIn = ({ records }: { records: Reference[] }) =>
  candidatesOf(
    records
      .filter(({ inactive }) => !inactive)
      .map(({ sys_id: id, name, details: { user_name, title, department } }) => ({
        id,
        name,
        userName: user_name,
        detail: [user_name, title, department].filter(Boolean).join(", "),
      })),
  );

/** What is offered. Each write is still held to the policy when it is sent. */
function writableFields(
  { surface, mayWrite = true }: Backend,
  { policy }: Call,
  { approve }: Requester,
  table: string,
): string[] {
  const isIncident = table === INCIDENT.table;

  const mayChange = mayWrite && allowsEffect(surface, "change");
  const mayNote = isIncident && mayWrite && allowsEffect(surface, "note");
  const allows = (field: string) =>
    (mayChange || (mayNote && field === "work_notes")) &&
    policy.mayUpdate(table) &&
    (!policy.isRequester || requesterMayWrite([field], false)) &&
    (approve || !policy.needsApproval({ isInternal: INTERNAL_FIELDS.has(field) }, NO_RISKS, false));
  const mayDecide = mayChange && approve && !policy.isRequester && policy.mayUpdate(APPROVALS.table);
  return [...policy.visible(EDITED).filter(allows), ...(mayDecide ? ["approval"] : [])];
}

export async function viewMeta(
  backend: Backend,
  call: Call,
  { tool, given, value, requester }: { tool: Tool; given: Arguments; value: object; requester: Requester },
): Promise<Record<string, ViewMeta>> {
  const { metadata, policy, warnings } = call;
  const isRead = tool.effect === "read";
  const {
    records = [],
    group_by = [],
    sys_class_name,
  } = value as Partial<IncidentList & IncidentCount & Incident>;
  const table = tool.name === "get_task" && sys_class_name ? String(sys_class_name) : INCIDENT.table;
  const [view, schema] = await Promise.all([metadata.view(), metadata.schema(table)]);
  const form = "_labels" in value ? formFields(value as Incident, view, "fields" in given) : undefined;
  const me = form && (await orFailure(metadata.instance.identity()));
  const withChoices = [
    ...CHOICE_FILTERS.filter((name) => name in given),
    ...policy.visible(form ? EDITED : []),
  ];
  const names = unique([...(form ?? []), ...records.flatMap(Object.keys), ...group_by, ...withChoices]);
  // A view of a write must say what the write reaches, and any view that rows are hidden.
  const isWarning = ({ code }: Warning) => !isRead || code === "hidden_rows";
  return {
    "servicenow/view": {
      tool: tool.name,
      isRequester: policy.isRequester,
      fields: {
        ...Object.fromEntries(
          names.map((name) => [name, describeField(schema, name, withChoices.includes(name))]),
        ),
        ...(tool.hasView && (await namesOfFilters(call, given))),
      },
      form,
      warnings: [...warnings.list(), ...warnings.notes().filter(isWarning)],
      notes: warnings.notes().flatMap((note) => (isWarning(note) ? [] : note.message)),
      rows: warnings.rows,

      given: isRead ? given : undefined,
      readAt: metadata.now(),
      writable: writableFields(backend, call, requester, table),
      states: {
        inProgress: STATE.inProgress,
        onHold: STATE.onHold,
        closed: STATE.closed,
        resolved: metadata.resolvedStates,
      },
      taskTables: policy.taskTables,
      scope: tool.hasView && (await policy.groups())?.map(({ name }) => name),
      lists:
        tool.name === "count_incidents" ? await listsBehind(call, given, value as IncidentCount) : undefined,
      candidates:
        tool.name === "lookup_references" && !policy.isRequester
          ? candidatesIn(value as { records: Reference[] })
          : undefined,
      me: me && !(me instanceof Failure) ? { id: me.id, name: me.name } : undefined,
      value: backend.surface.RESULTS === "text" ? value : undefined,
    },
  };
}
