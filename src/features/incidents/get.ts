import { Failure, orFailure, startInBackground } from "../../core/failure.ts";
import { unreadPart } from "../../core/reasons.ts";
import type { Incident, IncidentExtras } from "../../core/results.ts";
import { listed } from "../../core/words.ts";
import { CUSTOMER_FIELDS, JOURNALS, type JournalField, MERGED_JOURNAL } from "../../instance/stock.ts";
import { attachmentsOf } from "../../records/attachments.ts";
import type { Context } from "../../records/context.ts";
import { parseIdentifier } from "../../records/input/identifier.ts";
import { readWindow } from "../../records/input/window.ts";
import { journalOf } from "../../records/journal/page.ts";
import { CLOCK_FIELDS } from "../../records/journal/read.ts";
import { presentIncident, requestedFields, warnOfMissingFields } from "../../records/present.ts";
import type { Reader } from "../../records/reader.ts";
import { INCIDENT } from "../../records/spec.ts";
import { readSubtasks } from "../../records/subtasks.ts";
import { slaRowsOf, slasOf } from "../../records/task-slas.ts";
import { mayHaveForm, readAnswers } from "../forms/answers.ts";
import { readHistory } from "./history.ts";
import { IMPACT_FIELDS, readImpact } from "./impact.ts";
import { RELATED_FIELDS, readCiChanges, readRelated } from "./related.ts";
import { readTimeInState, TIME_FIELDS } from "./time-in-state.ts";

export const PARTS = [
  "journal",
  "slas",
  "answers",
  "related",
  "changes",
  "history",
  "attachments",
  "tasks",
  "impact",
  "time_in_state",
] as const;
type Part = (typeof PARTS)[number];

const FIELDS_NEEDED: Record<Part, string[]> = {
  journal: [...JOURNALS, ...CLOCK_FIELDS, "sys_mod_count"],
  slas: [],
  answers: [],
  related: RELATED_FIELDS,
  changes: ["cmdb_ci", "opened_at"],
  history: ["sys_mod_count"],
  attachments: [],
  tasks: [],
  impact: IMPACT_FIELDS,
  time_in_state: TIME_FIELDS,
};

const WINDOWED_PARTS: Part[] = ["journal", "history", "changes"];

export interface GetArguments {
  identifier: string;
  fields?: string[];
  include?: Part[];
  since?: string;
  until?: string;
  audience?: "internal" | "customer";
}

interface Request {
  fields?: string[];
  parts: Set<Part>;
  journals: readonly JournalField[];
}

async function understand(context: Context, given: GetArguments): Promise<Request> {
  const fields = given.fields && (await requestedFields(context, given.fields));
  const parts = new Set<Part>(given.include ?? (fields ? [] : ["journal", "slas", "answers"]));
  // A journal field is stored empty, so asking for one means asking for its entries.
  const named = JOURNALS.filter((journal) => fields?.includes(journal) || fields?.includes(MERGED_JOURNAL));
  const journals = parts.has("journal") ? JOURNALS : named;
  if (journals.length > 0) parts.add("journal");
  if (given.audience !== "customer") return { fields, parts, journals };

  const internal = [
    ...(fields ?? []).filter((field) => field !== "comments" && !CUSTOMER_FIELDS.includes(field)),
    ...(given.include ?? []).filter((part) => part !== "journal"),
  ];
  if (internal.length > 0)
    context.warnings.add("hidden_by_policy", `Left out as internal: ${listed(internal)}.`);
  return {
    fields: (fields ?? CUSTOMER_FIELDS).filter((field) => CUSTOMER_FIELDS.includes(field)),
    parts: new Set(journals.includes("comments") ? ["journal"] : []),
    journals: ["comments"],
  };
}

export async function getIncident(reader: Reader, given: GetArguments): Promise<Incident> {
  const identifier = parseIdentifier(given.identifier, reader.metadata.origin);
  reader.metadata.prefetch();
  const { fields, parts, journals } = await understand(reader, given);
  const located = startInBackground(
    reader.incidents.locate(
      identifier,
      fields && [...fields, ...[...parts].flatMap((part) => FIELDS_NEEDED[part])],
    ),
  );
  const slaRows = parts.has("slas") ? startInBackground(slaRowsOf(reader.slas, identifier)) : undefined;
  // Answers that are asked for by name are looked for whatever made the incident.
  const hasForm =
    parts.has("answers") && !given.include
      ? !reader.policy.hides("variables") && startInBackground(mayHaveForm(reader, identifier))
      : true;
  const row = await located;
  const window = await readWindow(reader.metadata, given);
  if ((window.from || window.to) && !WINDOWED_PARTS.some((part) => parts.has(part)))
    reader.warnings.add(
      "surprising",
      "`since` and `until` had no effect: they limit only the journal, history and changes, and none of those was read.",
    );

  const readers: Record<Part, () => Promise<Partial<IncidentExtras>>> = {
    journal: () => journalOf(reader, row, journals, window),
    slas: async () => ({ _slas: slaRows && (await slasOf(reader, row, slaRows)) }),
    answers: async () => ({
      _answers: (await hasForm) ? await readAnswers(reader, { table: INCIDENT.table, row }) : undefined,
    }),
    related: async () => ({ _related: await readRelated(reader, row) }),
    changes: async () => ({ _ci_changes: await readCiChanges(reader, row, window) }),
    history: async () => ({ _history: await readHistory(reader, row, window) }),
    tasks: async () => ({ _tasks: await readSubtasks(reader, row, "incident_task", "incident") }),
    impact: async () => ({ _impact: await readImpact(reader, row) }),
    time_in_state: async () => ({ _time_in_state: await readTimeInState(reader, row) }),
    attachments: async () => ({ _attachments: await attachmentsOf(reader.lookups, row) }),
  };
  const results = await Promise.all(
    [...parts].map(async (part) => ({ part, result: await orFailure(readers[part]()) })),
  );
  if (given.fields && fields) await warnOfMissingFields(reader, fields, [row]);
  const incident = await presentIncident(reader, row, fields);
  for (const { part, result } of results) {
    if (result instanceof Failure) {
      incident._unreadable = [...(incident._unreadable ?? []), part];
      const { status, reason } = result.details;
      reader.warnings.add(
        "unreadable",
        `Could not read ${part}, which does not mean that there is none: ${status && reason ? `HTTP ${status}, ${reason}.` : result.message}`,
        unreadPart(result, part),
      );
    } else Object.assign(incident, result);
  }
  if (!fields && !parts.has("journal") && JOURNALS.some((journal) => row.labels[journal])) {
    reader.warnings.add("remark", "The incident has notes; include `journal` to read them.");
  }
  return incident;
}
