// The filters that mean something else in each class: its states, and whom it is for.

import { type Failure, invalid } from "../../core/failure.ts";
import { fold, listed, quoted, unique } from "../../core/words.ts";
import { meansOpen, stockChoice, translatedChoice } from "../../instance/choice-words.ts";
import { choiceLabel, isWholeNumber, matchChoices, validChoices } from "../../instance/choices.ts";
import { DIRECTORIES } from "../../instance/references.ts";
import { saysResolved } from "../../instance/resolved-states.ts";
import { fieldOf } from "../../instance/schema.ts";
import { refusedByPolicy } from "../../policy/policy.ts";
import type { Filter } from "../../records/filters/filter.ts";
import { resolveForFilter } from "../../records/filters/former-names.ts";
import type { Reader } from "../../records/reader.ts";
import { INCIDENT } from "../../records/spec.ts";
import { openConditions } from "../../records/states.ts";
import type { TaskClass } from "../../records/task-set.ts";
import type { Clause } from "../../servicenow/query/query.ts";
import { anyOf, eitherOf, where } from "../../servicenow/query/query.ts";
import { stateMeant } from "../../tables/task/states.ts";

/** What a filter comes to. A class that it leaves out can hold no match. */
export interface ClassFilter {
  classes: TaskClass[];
  description: string;
}

const ENDED = where("active", "=", "false");
const RESOLVED_PROBLEM = "106";

/** Like an incident, a problem stays active while it is resolved. */
async function openIn({ metadata }: Reader, table: string): Promise<Clause[]> {
  if (table === INCIDENT.table) {
    await metadata.schema();
    return openConditions(metadata).map((condition) => [condition]);
  }
  const { choices, choicesPartial } = fieldOf(await metadata.schema(table), "state");
  const resolved = unique([
    ...(choices ?? []).filter(saysResolved).map(({ value }) => value),
    ...(table === "problem" && (!choices || choicesPartial) ? [RESOLVED_PROBLEM] : []),
  ]);
  return [
    [where("active", "=", "true")],
    ...(resolved.length > 0 ? [[where("state", "NOT IN", resolved.join(","))]] : []),
  ];
}

export const openClasses = (reader: Reader, tables: readonly string[]): Promise<TaskClass[]> =>
  Promise.all(tables.map(async (table) => ({ table, clauses: await openIn(reader, table) })));

/** One word in one class; undefined if the class has no such state. */
async function stateIn(reader: Reader, table: string, word: string): Promise<Filter | undefined> {
  if (meansOpen(word)) return { clauses: await openIn(reader, table), description: "open" };
  const field = fieldOf(await reader.metadata.schema(table), "state");
  const among = (values: string[]) => ({
    clauses: [anyOf("state", values)],
    description: values.map((value) => choiceLabel(field, value)).join(" or "),
  });
  if (isWholeNumber(word)) return among([word]);
  const translated =
    translatedChoice(field, word) ?? (table === INCIDENT.table ? stockChoice(field, word) : undefined);
  const [named = []] = [matchChoices(field, word), translated ? [translated] : []].filter(
    ({ length }) => length,
  );
  if (named.length > 0) return among(named.map(({ value }) => value));
  if (table === INCIDENT.table)
    return fold(word) === "resolved" ? among(reader.metadata.knownResolvedStates) : undefined;
  if (/^(closed|encerrad[oa]s?|fechad[oa]s?)$/.test(fold(word)))
    return { clauses: [[ENDED]], description: "closed in any way" };
  const meant = await stateMeant(reader, table, word);
  return meant === word ? undefined : among([meant]);
}

async function unknownState({ metadata }: Reader, tables: string[], word: string): Promise<Failure> {
  const schemas = await Promise.all(tables.map((table) => metadata.schema(table)));
  const states = schemas.map((schema) => `${schema.table}: ${validChoices(fieldOf(schema, "state"))}`);
  return (
    schemas.find(({ loadError }) => loadError)?.loadError ??
    invalid(
      `\`state\` has no choice ${quoted(word)}. \`open\` and \`closed\` work for every kind. ${states.join(" ")}`,
    )
  );
}

export async function stateFilter(reader: Reader, tables: string[], typed: string[]): Promise<ClassFilter> {
  const { metadata, warnings } = reader;
  const inEachClass = async (word: string) => {
    if (isWholeNumber(word) && tables.length > 1)
      throw invalid(
        `The stored state ${word} means different things in different kinds. Give its label, or one \`kind\`.`,
      );
    const look = () => Promise.all(tables.map((table) => stateIn(reader, table, word)));
    let found = await look();
    if (!found.some(Boolean))
      found = await Promise.all(tables.map((table) => metadata.freshSchema(table))).then(look);
    if (!found.some(Boolean)) throw await unknownState(reader, tables, word);
    for (const table of tables.filter((_, index) => !found[index])) {
      const schema = await metadata.schema(table);
      if (schema.loadError) throw schema.loadError;
      const { choices, choicesPartial } = fieldOf(schema, "state");
      if (!choices || choicesPartial)
        warnings.add(
          "unchecked",
          `Not all states of ${table} can be read, and none that is known is ${quoted(word)}.`,
        );
    }
    return found;
  };
  const byWord = await Promise.all(typed.map((word) => inEachClass(word.trim())));
  const matching = tables
    .map((table, index) => ({ table, filters: byWord.flatMap((found) => found[index] ?? []) }))
    .filter(({ filters }) => filters.length > 0)
    .map(({ table, filters }) => ({
      table,
      clauses: eitherOf(filters.map(({ clauses }) => clauses)),
      meaning: filters.map(({ description }) => description).join(" or "),
    }));
  const meanings = unique(matching.map(({ meaning }) => meaning));
  const withClasses = (meaning: string) =>
    `${meaning} (${matching.flatMap((one) => (one.meaning === meaning ? one.table : [])).join(", ")})`;
  return {
    classes: matching,
    description: `state: ${(meanings.length > 1 ? meanings.map(withClasses) : meanings).join(", ")}`,
  };
}

export const ORDER_TABLES = ["sc_request", "sc_req_item", "sc_task"];

/** An item names the person itself, or else leaves that to its request. `path` leads to the item. */
function itemFor(id: string, path: string, mayReadRequest: boolean): Clause[] {
  const own = where(`${path}requested_for`, "=", id);
  if (!mayReadRequest) return [[own]];
  return [
    [own, where(`${path}requested_for`, "ISEMPTY")],
    [own, where(`${path}request.requested_for`, "=", id)],
  ];
}

export async function requestedForFilter(
  reader: Reader,
  tables: string[],
  text: string,
): Promise<ClassFilter> {
  const { policy, warnings } = reader;
  const unsuited = tables.filter((table) => table !== INCIDENT.table && !ORDER_TABLES.includes(table));
  if (unsuited.length > 0)
    throw invalid(
      `\`requested_for\` is for requests, their items and catalog tasks, and not for ${listed(unsuited)}.`,
    );
  const { id, name } = await resolveForFilter(reader, "caller_id", DIRECTORIES.user, text);
  const mayReadRequest = policy.coversTable("sc_request");
  const clausesOf: Record<string, Clause[] | false> = {
    incident: [[where("caller_id", "=", id)]],
    sc_request: [[where("requested_for", "=", id)]],
    sc_req_item: itemFor(id, "", mayReadRequest),
    sc_task: policy.coversTable("sc_req_item") && itemFor(id, "request_item.", mayReadRequest),
  };
  const classes = tables.flatMap((table) => (clausesOf[table] ? { table, clauses: clausesOf[table] } : []));
  if (classes.length < tables.length) {
    const why =
      "Only its item says whom a catalog task is for, and that may be outside SERVICENOW_GROUPS or SERVICENOW_TASK_TABLES.";
    if (classes.length === 0) throw refusedByPolicy(why);
    warnings.add("hidden_by_policy", `Catalog tasks are left out; get_task shows those of an item. ${why}`);
  }
  return { classes, description: `requested_for: ${name}` };
}
