import { escapeText } from "entities/escape";
import { Failure, failedWith, invalid, orFailure } from "../../core/failure.ts";
import { reasonsOf } from "../../core/reasons.ts";
import { didYouMean, fold, listed, quoted } from "../../core/words.ts";
import { choiceByPart, meansNobody, translatedChoice } from "../../instance/choice-words.ts";
import {
  choiceLabel,
  describeChoice,
  isWholeNumber,
  matchChoices,
  validChoices,
} from "../../instance/choices.ts";
import type { Metadata } from "../../instance/metadata.ts";
import { DIRECTORIES, type Named, NoneInUse } from "../../instance/references.ts";
import { type Field, fieldOf, lacksField, likelyField, notAColumn } from "../../instance/schema.ts";
import { HTML_FIELDS } from "../../instance/stock.ts";
import type { Context } from "../../records/context.ts";
import type { Reader } from "../../records/reader.ts";
import { asText, isSysId, type Scalar } from "../../servicenow/row.ts";
import type { Fields, Planned } from "../../tables/planned.ts";
import { itemsOf } from "../../tables/planned.ts";
import { findReferenced } from "../../tables/references.ts";
import type { Table } from "../../tables/table.ts";
import { allProblems } from "../problems.ts";
import { noteText } from "./notes.ts";
import { resolveDuration, resolveTime } from "./times.ts";

const MAX_LIST_ITEMS = 50;
/** A longer `max_length` is not enforced: such a column holds 16 MB. */
const LONGEST_ENFORCED_LENGTH = 255;
const ADDRESS = /^[^\s@<>;]+@[^\s@<>;]+$/;

type Resolved = Omit<Planned, "field">;

async function resolveChoice(
  { metadata, warnings }: Context,
  table: string,
  name: string,
  value: Scalar,
): Promise<Resolved> {
  const text = asText(value);
  let field = fieldOf(await metadata.schema(table), name);
  if (isWholeNumber(text) || field.choices?.some((choice) => choice.value === text))
    return { value, label: choiceLabel(field, text) };
  if (matchChoices(field, text).length === 0) field = fieldOf(await metadata.freshSchema(table), name);
  const matches = matchChoices(field, text);
  const [match, other] = matches;
  if (other)
    throw new Failure(
      "ambiguous",
      `${quoted(text)} names several choices of \`${name}\`: ${matches.map(describeChoice).join(", ")}. Give the stored value.`,
    );
  if (match) return match;
  // Where the list is partial, the text may be a stored value that it lacks.
  const translated =
    field.choicesPartial && field.kind !== "number" ? undefined : translatedChoice(field, text);
  const sibling = { state: "hold_reason", hold_reason: "state" }[name as string];
  const isElsewhere =
    sibling && matchChoices(fieldOf(await metadata.schema(table), sibling), text).length > 0;
  const meant = translated ?? (isElsewhere ? undefined : choiceByPart([field], text));
  if (meant) {
    warnings.add("assumed", `${quoted(text)} was taken as ${quoted(describeChoice(meant))}.`);
    return meant;
  }
  const problem = `\`${name}\` has no choice ${quoted(text)}${isElsewhere ? `; here that is a \`${sibling}\`` : ""}. ${validChoices(field)}`;
  if (field.choices && (!field.choicesPartial || field.kind === "number")) metadata.rejectOrWarn(problem);
  else if (field.choices)
    warnings.add(
      "unchecked",
      `${quoted(text)} could not be checked against the choices of \`${name}\`. ${validChoices(field)}`,
      [{ code: "choice_unchecked", field: name, text }],
    );
  return { value };
}

/** Whoever approves a new recipient must see who it is, also where the call gives only a sys_id. */
async function withName({ lookups }: Reader, { target = "" }: Field, record: Named): Promise<Named> {
  if (target !== DIRECTORIES.user.table || !isSysId(record.name)) return record;
  const row = await orFailure(lookups.entry(DIRECTORIES.user, record.id.toLowerCase(), ["name"]));
  return row instanceof Failure ? record : { ...record, name: row.values.name || record.name };
}

async function resolveList(reader: Reader, field: Field, text: string): Promise<Resolved> {
  const items = itemsOf(text.replaceAll(";", ","));
  const signs = items.map((item) => /^[+-]/.exec(item)?.[0]);
  if (items.length > MAX_LIST_ITEMS)
    throw invalid(`\`${field.name}\` takes at most ${MAX_LIST_ITEMS} entries in one call.`);
  if (signs.some(Boolean) && !signs.every(Boolean))
    throw invalid(`In \`${field.name}\`, give every entry a + or -, or none.`);
  const records: Named[] = [];
  // One by one, so that the first wrong name ends the lookups.
  for (const entry of items) {
    const item = entry.replace(/^[+-]\s*/, "").replace(/^[^<>]*<([^<>]+)>$/, "$1");
    const outsider = (error: unknown) => {
      if (!ADDRESS.test(item) || !failedWith(error, "not_found")) throw error;
      if (!entry.startsWith("-"))
        reader.warnings.add(
          "surprising",
          `No active user has the email ${quoted(item)}, so \`${field.name}\` gets it as an outside address.`,
        );
      return { id: item, name: item };
    };
    const record = await findReferenced(reader, field, item).catch(outsider);
    records.push(entry.startsWith("-") ? record : await withName(reader, field, record));
  }
  const signed = (sign: string) => records.filter((_, index) => signs[index] === sign);
  if (signs.some(Boolean)) return { value: text, edit: { add: signed("+"), remove: signed("-") } };
  return { value: records.map(({ id }) => id).join(","), label: records.map(({ name }) => name).join(", ") };
}

async function myOnlyGroup({ instance }: Metadata): Promise<Named> {
  const groups = (await instance.myGroups()) ?? [];
  const [only, other] = groups;
  if (only && !other) return only;
  if (!only) throw new Failure("not_found", "This account is in no group that can be read. Name the group.");
  throw new Failure(
    "ambiguous",
    `This account is in ${listed(groups.map(({ name }) => quoted(name)))}. Name one.`,
  );
}

async function resolveReference(reader: Reader, field: Field, text: string): Promise<Resolved> {
  if (meansNobody(text) || text.trim() === "") return { value: "" };
  if (field.kind === "list") return resolveList(reader, field, text);
  const { id, name } = await findReferenced(reader, field, text.trim()).catch((miss) => {
    const meansMine = field.target === DIRECTORIES.group.table && fold(text) === "mine";
    if (!(meansMine && miss instanceof NoneInUse)) throw miss;
    return myOnlyGroup(reader.metadata);
  });
  return { value: id, label: name };
}

async function resolveValue(reader: Reader, table: string, field: Field, value: Scalar): Promise<Resolved> {
  const { metadata } = reader;
  const { name, kind } = field;
  const text = asText(value);
  if (kind === "journal") return { value: noteText(reader.warnings, field, text) };
  if (text === "") return { value };
  if ((kind === "reference" || kind === "list") && field.target) return resolveReference(reader, field, text);
  if (field.choices || name === "priority") return resolveChoice(reader, table, name, value);
  // Without metadata, the stock columns are taken to be HTML.
  if (field.isHtml || (kind === "unknown" && HTML_FIELDS.includes(`${table}.${name}`)))
    return { value: escapeText(text).replace(/\r?\n/g, "<br />"), label: text };
  if (kind === "time" || kind === "date") return resolveTime(reader, field, text);
  if (kind === "duration") return resolveDuration(reader, field, text);
  if (kind === "boolean" && !/^(true|false)$/i.test(text))
    metadata.rejectOrWarn(`\`${name}\` takes true or false, not ${quoted(text)}.`);
  if (kind === "number" && Number.isNaN(Number(text)))
    metadata.rejectOrWarn(`\`${name}\` takes a number, not ${quoted(text)}.`);
  const limitOf = ({ maxLength = Number.POSITIVE_INFINITY }: Field) =>
    maxLength > LONGEST_ENFORCED_LENGTH ? Number.POSITIVE_INFINITY : maxLength;
  if (kind === "text" && text.length > limitOf(field)) {
    const maxLength = limitOf(fieldOf(await metadata.freshSchema(table), name));
    const { length } = [...text];
    if (length > maxLength)
      metadata.rejectOrWarn(
        `\`${name}\` holds ${maxLength} characters and this is ${length}; the instance would cut it. Shorten it, and put the rest in \`description\` or a note.`,
      );
  }
  return { value };
}

async function resolveField(reader: Reader, table: string, name: string, value: Scalar): Promise<Planned> {
  const { metadata, warnings } = reader;
  const schema = await metadata.schemaFor(table, name);
  const meant = lacksField(schema, name) ? likelyField(schema, name) : undefined;
  if (!/^[a-z][a-z\d_]*$/.test(name)) throw invalid(notAColumn(name, meant));
  if (meant) metadata.rejectOrWarn(`${table} has no field \`${name}\`${didYouMean(meant)}`);
  if (schema.source === "none")
    warnings.add(
      "unchecked",
      "The instance's metadata cannot be read, so fields and choices were sent unchecked.",
    );
  const field = fieldOf(schema, name);
  const {
    value: resolved,
    label,
    edit,
    relative,
    refusalIfNew,
  } = await resolveValue(reader, table, field, value);
  return {
    field,
    given: field.kind === "list" ? asText(value) : undefined,
    value: resolved,
    label,
    edit,
    relative,
    refusalIfNew,
  };
}

/** Says which field a failure is about, so that a view can show it there. */
const ofField = (error: unknown, field: string) =>
  error instanceof Failure
    ? new Failure(error.code, error.message, {
        ...error.details,
        reasons: reasonsOf(error).map((reason) => ({ ...reason, field })),
      })
    : error;

/**
 * Gives the function that turns names and labels into ids and values, and refuses what would not be stored as meant.
 * Each field is resolved by itself, so that one wrong name does not hide another, and each value only once.
 */
export function planner(reader: Reader, { spec }: Table): (fields: Fields) => Promise<Planned[]> {
  const resolved = new Map<string, Promise<Planned | Failure>>();
  const resolveOnce = ([name, value]: [string, Scalar]) => {
    const key = JSON.stringify([name, value]);
    const planned =
      resolved.get(key) ??
      orFailure(
        resolveField(reader, spec.table, name, value).catch((error) => Promise.reject(ofField(error, name))),
      );
    resolved.set(key, planned);
    return planned;
  };
  return async (fields) => {
    const parts = await Promise.all(Object.entries(fields).map(resolveOnce));
    const failures = parts.filter((part) => part instanceof Failure);
    if (failures.length > 0) throw allProblems(failures.map((failure) => ({ failure })));
    return parts.flatMap((part) => (part instanceof Failure ? [] : [part]));
  };
}
