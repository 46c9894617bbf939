// Incidents that are made by submitting a catalog form, a record producer, in place of a POST to the table.
import { Failure, invalid, isRefusal, orFailure } from "../../core/failure.ts";
import { fold, listed, quoted } from "../../core/words.ts";
import { NEW_INCIDENT } from "../../instance/stock.ts";
import { CATALOG_ITEMS, formUrl } from "../../records/catalog.ts";
import type { Reader } from "../../records/reader.ts";
import { INCIDENT } from "../../records/spec.ts";
import { outcomeUnknown } from "../../servicenow/connection.ts";
import { asText, isObject, isSysId, shown, unexpected } from "../../servicenow/row.ts";
import type { Planned } from "../planned.ts";
import { plannedValue } from "../planned.ts";
import type { Table } from "../table.ts";
import type { Related } from "./related.ts";
import { INCIDENTS } from "./table.ts";

/** The variable types "Multi Line Text" and "Single Line Text". */
const [MANY_LINES, ONE_LINE] = ["2", "6"];

interface Variable {
  name: string;
  label: string;
  type: string;
  isRequired: boolean;
}

/** A container's variables are its `children`. One with a default needs no answer. */
const variablesIn = (list: unknown): Variable[] =>
  (Array.isArray(list) ? list : [])
    .filter(isObject)
    .flatMap(({ name, label, type, mandatory, value, children }) => [
      {
        name: asText(name),
        label: asText(label),
        type: asText(type),
        isRequired: mandatory === true && !value,
      },
      ...variablesIn(children),
    ]);

/** Puts the report's parts in the variables of their names. Text with no variable of its own goes in the main one. */
function answersFor(variables: Variable[], plan: Planned[]): Record<string, string> {
  const named = (name: string) => variables.find((variable) => variable.name === name);
  const main =
    named("description") ??
    named("comments") ??
    [MANY_LINES, ONE_LINE].map((kind) => variables.find(({ type }) => type === kind)).find(Boolean);
  const title = named("short_description") === main ? undefined : named("short_description");
  const text = [title ? "" : plannedValue(plan, "short_description"), plannedValue(plan, "description")]
    .filter(Boolean)
    .join("\n\n");
  const answers = [
    [title?.name, plannedValue(plan, "short_description")],
    [main?.name, text || (main?.isRequired ? plannedValue(plan, "short_description") : "")],
    [
      named("urgency")?.name,
      plannedValue(plan, "urgency") ?? (named("urgency")?.isRequired ? NEW_INCIDENT.urgency : ""),
    ],
    [named("caller_id")?.name, plannedValue(plan, "caller_id")],
  ];
  return Object.fromEntries(answers.filter(([name, value]) => name && value));
}

export async function producedIncidents(
  { lookups, metadata }: Reader,
  producer: string,
): Promise<Table<Related>> {
  const path = `${CATALOG_ITEMS}/${producer}` as const;
  const item = await lookups.endpoint(path, {}).catch((error) => {
    throw isRefusal(error)
      ? new Failure(
          "config",
          `SERVICENOW_REPORT_PRODUCER names no form that this account can open. ${error.message}`,
        )
      : error;
  });
  const variables = variablesIn(isObject(item) && item.variables);
  return {
    ...INCIDENTS,
    // Its script words the incident as it likes, so a lost one is known by its author, its time and `isKept`.
    identifyingFields: [],
    async complete(_, { plan }) {
      const answers = answersFor(variables, plan);
      const missing = variables.filter(({ name, isRequired }) => isRequired && !(name in answers));
      const title = plannedValue(plan, "short_description") ?? "";
      if (missing.length > 0 || !Object.values(answers).some((answer) => answer.includes(title)))
        throw invalid(
          `The form for reports asks for ${listed(missing.map(({ label }) => quoted(label))) || "other things"}, which cannot be filled in from here. Use it at ${formUrl(metadata.origin, producer)}`,
        );
      return plan;
    },
    async submit({ api }, plan) {
      const body = {
        contentType: "application/json",
        content: JSON.stringify({ variables: answersFor(variables, plan) }),
      };
      const { result, headers } = await api.request({
        method: "POST",
        path: `${path}/submit_producer`,
        body,
      });
      const { sys_id, table } = isObject(result) ? result : {};
      if (table !== INCIDENT.table || !isSysId(asText(sys_id))) {
        if (!sys_id) throw outcomeUnknown(unexpected("no record came back"));
        throw new Failure(
          "config",
          `SERVICENOW_REPORT_PRODUCER made a record in ${quoted(asText(table))}, and not an incident.`,
          { wasStored: true },
        );
      }
      const row = await orFailure(api.get(INCIDENT.table, asText(sys_id)));
      if (row instanceof Failure) throw outcomeUnknown(unexpected("the new incident could not be read"));
      return { row, transactionId: headers.get("x-transaction-id") ?? undefined };
    },
    isKept: (row, planned) =>
      ["short_description", "description"].includes(planned.field.name) &&
      ["short_description", "description", "comments"].some((field) =>
        fold(shown(row, field)).includes(fold(asText(planned.value))),
      ),
  };
}
