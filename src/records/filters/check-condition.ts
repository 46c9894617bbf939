import { DateTime } from "luxon";
import { invalid } from "../../core/failure.ts";
import { fold, quoted } from "../../core/words.ts";
import { matchChoices, validChoices } from "../../instance/choices.ts";
import type { Field } from "../../instance/schema.ts";
import {
  type Clause,
  type Condition,
  isOneOf,
  PATTERN_OPERATORS,
  printTerm,
  VALUELESS_OPERATORS,
} from "../../servicenow/query/query.ts";
import { foreignScript, isHelper } from "../../servicenow/query/scripts.ts";
import { isSysId } from "../../servicenow/row.ts";

export interface Verdicts {
  /** For a fault that only metadata shows. */
  rejectOrWarn(problem: string): void;
  /** For a value that is probably a mistake, and is one for certain if no record holds it. */
  rejectUnlessHeld(literal: string, problem: string): void;
  /** For what is legal, but may not mean what it seems to. */
  warn(warning: string): void;
  /** How the term was understood. */
  note(note: string): void;
}

/** `*VPN*`, `%VPN` or `VPN*down`, but not `97%` or the escapes in `n%C3%A3o`. */
const WILDCARD = /^[*%]|\*$|\p{L}%$|\p{L}(\*|%(?![\da-f]{2}))\p{L}/iu;

const COMPARISONS = ["=", "!=", "<", "<=", ">", ">="];
const NEGATIONS = ["!=", "NOT IN", "NOT LIKE", "DOES NOT CONTAIN"];
const NEVER_EMPTY = ["state", "number", "sys_id"];
const BUILT_IN_IDS = ["global", "glide.maint", "system", "guest"];
const DATE_OPERATOR = /^(ON|NOTON|DATEPART|RELATIVE..|MORETHAN|LESSTHAN)$/;

const SHAPES: [operator: RegExp, value: RegExp, advice: string][] = [
  [/^BETWEEN$/, /^[^@]+@[^@]+$/, "give both ends, as in BETWEEN1@3"],
  [
    /^(NOT)?ON$/,
    /^[^@]+@[^@]+@[^@]+$/,
    "ON needs a label, a start and an end; use `period`, or `since` and `until`",
  ],
  [/^DATEPART$/, /^[^@]+@javascript:gs\.datePart/, "copy the whole term from the list view"],
  [
    /^RELATIVE/,
    /^@(minute|hour|dayofweek|month|quarter|year)@(ago|ahead)@\d+$/,
    "write it like RELATIVEGT@hour@ago@2; the units are minute, hour, dayofweek (for days), month, quarter and year",
  ],
  [
    /^(MORE|LESS)THAN$/,
    /^[a-z\d_.]+@(minute|hour|day|dayofweek|week|month|quarter|year)@(before|after|before_or_after)@\d+$/,
    "write it like MORETHANopened_at@day@after@1; the units are minute, hour, day, week, month, quarter and year",
  ],
  [
    /^DYNAMIC$/,
    /^[\da-f]{32}$/i,
    "DYNAMIC takes the sys_id of a dynamic filter; use `assigned_to: me` or `group: mine`",
  ],
  [/^(NOT )?IN$/, /[^\s,]/, "IN needs at least one value"],
  [/^<$/, /^[^>]/, "write != for “is not”, and give a value"],
  [/^(<=|>=?)$/, /\S/, "give a value"],
  [
    /^(VALCHANGES|CHANGESFROM|CHANGESTO)$/,
    /(?!)/,
    "that operator works only in business rules; use get_incident with `history`",
  ],
];

function isReadableMoment(dateGenerateArguments: string): boolean {
  const [, date, time = ""] =
    /^.(\d{4}-\d\d-\d\d). ?, ?.(\d\d:\d\d:\d\d|start|end).$/.exec(dateGenerateArguments) ?? [];
  return DateTime.fromSQL(`${date} ${time.includes(":") ? time : "00:00:00"}`, { zone: "utc" }).isValid;
}

/** Faults that show without any metadata. */
export function checkSyntax(term: Condition) {
  const { operator, value } = term;
  const refuse = (advice: string) => {
    throw invalid(`The instance would ignore ${quoted(printTerm(term))} or match nothing: ${advice}.`);
  };
  const script = foreignScript(term);
  if (script)
    throw invalid(
      `${quoted(script)} is a script. Only the list view's date and user helpers, such as javascript:gs.daysAgoStart(7), may run.`,
    );
  if (!(value.match(/(?<=javascript: ?gs\.dateGenerate\()[^)]*/g) ?? []).every(isReadableMoment))
    refuse("dateGenerate takes a real date and time, as in gs.dateGenerate('2026-01-31','09:00:00')");
  const shape = SHAPES.find(([applies]) => applies.test(operator));
  if (shape && !shape[1].test(value.trim())) refuse(shape[2]);
  if (isOneOf(operator, PATTERN_OPERATORS) && value.trim() === "") refuse(`${operator} needs a value`);
  if (isOneOf(operator, VALUELESS_OPERATORS) && value.trim() !== "") refuse(`${operator} takes no value`);
}

/** The values that are compared with the field, without helpers and the spellings of "empty". */
function literalsOf({ operator, value }: Condition): string[] {
  let parts: string[] = [];
  if (COMPARISONS.includes(operator)) parts = [value];
  else if (operator === "IN" || operator === "NOT IN") parts = isHelper(value) ? [] : value.split(",");
  else if (operator === "BETWEEN") parts = value.split("@");
  else if (operator === "ON" || operator === "NOTON") parts = value.split("@").slice(1);
  return parts.map((part) => part.trim()).filter((part) => part !== "" && part !== "NULL" && !isHelper(part));
}

function checkChoice(path: string, field: Field, literal: string, isExact: boolean, verdicts: Verdicts) {
  if (field.choices?.some(({ value }) => value.toLowerCase() === literal.toLowerCase())) return;
  const [meant] = matchChoices(field, literal);
  if (meant)
    verdicts.rejectOrWarn(
      `\`${path}\` takes ${meant.value} for ${meant.label}; a label matches nothing. Write ${path}=${meant.value}.`,
    );
  else if (field.kind === "number" && Number.isNaN(Number(literal)))
    verdicts.rejectOrWarn(
      `\`${path}\` takes a stored number, not ${quoted(literal)}. ${validChoices(field)}`,
    );
  // A sample of records shows only the numbers that are in use.
  else if (isExact && !(field.choicesPartial && field.kind === "number"))
    verdicts.rejectUnlessHeld(
      literal,
      `${quoted(literal)} is not a known choice of \`${path}\`, and matches nothing. ${validChoices(field)}`,
    );
}

function checkTime(path: string, literal: string, operator: string, verdicts: Verdicts) {
  if (
    !/^\d{4}-\d\d-\d\d( \d\d:\d\d:\d\d)?$/.test(literal) ||
    !DateTime.fromSQL(literal, { zone: "utc" }).isValid
  ) {
    verdicts.rejectOrWarn(
      `The instance cannot read ${quoted(literal)} as a time for \`${path}\`, and would match everything or nothing. Write YYYY-MM-DD HH:MM:SS in UTC, or use \`since\` and \`until\`.`,
    );
  } else if (literal.length === 10 && ["=", "!=", "<=", ">", "BETWEEN"].includes(operator)) {
    verdicts[operator.endsWith("=") && operator !== "<=" ? "rejectOrWarn" : "warn"](
      `${literal} in a query is the instant of midnight UTC, not the whole day. \`since\` and \`until\` take days in your zone.`,
    );
  } else {
    verdicts.note("Times written in `query` are UTC.");
  }
}

function checkLiteral(term: Condition, field: Field, literal: string, verdicts: Verdicts) {
  const path = term.field;
  const isExact = ["=", "!=", "IN", "NOT IN"].includes(term.operator);
  if (field.choices) checkChoice(path, field, literal, isExact, verdicts);
  else if (field.kind === "number" && Number.isNaN(Number(literal)))
    verdicts.rejectOrWarn(`\`${path}\` takes a stored number, not ${quoted(literal)}.`);
  else if (field.kind === "boolean" && !/^(true|false)$/i.test(literal))
    verdicts.rejectOrWarn(
      `\`${path}\` takes true or false; the instance may read ${quoted(literal)} as false.`,
    );
  else if (field.kind === "time") checkTime(path, literal, term.operator, verdicts);
  else if (field.kind === "date" && !DateTime.fromSQL(literal).isValid)
    verdicts.rejectOrWarn(`\`${path}\` takes a date as YYYY-MM-DD, not ${quoted(literal)}.`);
  else if (field.kind === "duration" && !/^19\d\d-\d\d-\d\d \d\d:\d\d:\d\d$/.test(literal))
    verdicts.rejectOrWarn(
      `\`${path}\` is a duration, written as a time after 1970: 1970-01-02 03:00:00 is 27 hours.`,
    );
  else if (path === "sys_id" && isExact && !isSysId(literal))
    verdicts.rejectOrWarn(
      `\`sys_id\` takes 32 hex digits, not ${quoted(literal)}. For a number, use \`number\`.`,
    );
  else if (path.endsWith("sys_class_name") && isExact && /[^a-z\d_]/.test(literal))
    verdicts.rejectUnlessHeld(
      literal,
      `\`${path}\` takes the name of a table, and the label ${quoted(literal)} matches nothing.`,
    );
  else if (path === "number" && /\s/.test(literal))
    verdicts.rejectUnlessHeld(
      literal,
      `All of ${quoted(literal)} is one number. IN takes several, with commas between.`,
    );
  else if (field.kind === "reference" && isExact && !isSysId(literal) && !BUILT_IN_IDS.includes(literal)) {
    verdicts.rejectOrWarn(
      `\`${path}\` is a reference: it takes a sys_id, and ${quoted(literal)} matches nothing. Use a filter argument (\`group\`, \`assigned_to\`, \`caller\`, \`ci\`), ${path}.${field.targetName ?? "name"}=…, or for me ${path}=javascript:gs.getUserID()`,
    );
  }
}

function checkSurprises(term: Condition, field: Field, clause: Clause, verdicts: Verdicts) {
  const { note, rejectOrWarn } = verdicts;
  const { field: path, operator } = term;
  const value = term.value.trim();
  const meansEmpty = value === "" || value === "NULL";
  if (operator === "=" && meansEmpty) note(`${path}=${value} matches records in which \`${path}\` is empty.`);
  if (operator === "EMPTYSTRING") rejectOrWarn(`EMPTYSTRING matches nothing over REST; use ${path}ISEMPTY.`);
  const doubt = (problem: string) => verdicts.rejectUnlessHeld(value, problem);
  if (
    WILDCARD.test(value) &&
    !isHelper(value) &&
    (/^!?=$/.test(operator) || isOneOf(operator, PATTERN_OPERATORS))
  ) {
    const contains = /^(!|NOT|DOES)/.test(operator) ? "NOT LIKE" : "LIKE";
    const parts = value
      .split(/[*%]/)
      .filter(Boolean)
      .map((part) => `${path}${contains}${part}`);
    doubt(
      `* and % are no wildcards, so ${quoted(value)} matches nothing. Write ${parts.join("^") || `${path}ISNOTEMPTY`}, or use STARTSWITH or ENDSWITH.`,
    );
  }
  if (/^(["']).*\1$/.test(value))
    doubt(`The quotes in ${path}${operator}… are searched for too; values take none.`);
  if (/^=|\s(AND|OR|&&)\s+[a-z_.]+ ?([=<>!]|LIKE)|&[a-z_]+=/i.test(value))
    doubt(`All of ${quoted(value)} is one value. Terms are joined by ^ and ^OR.`);
  if (/^(NOT )?IN$/.test(operator) && /^[([].*[)\]]$/.test(value))
    rejectOrWarn(`The brackets in ${path}${operator}… are searched for too; a list takes none.`);
  if (isOneOf(operator, PATTERN_OPERATORS)) {
    const holding = (part: "value" | "label") =>
      field.choices?.find((choice) => fold(choice[part]).includes(fold(value)));
    const meant = !holding("value") && holding("label");
    if (meant)
      rejectOrWarn(
        `${operator} tests stored values, not labels; for ${meant.label} write ${path}=${meant.value}.`,
      );
  }
  const coversEmpty = clause.some(
    (other) => other.kind === "condition" && other.field === path && other.operator === "ISEMPTY",
  );
  if (
    NEGATIONS.includes(operator) &&
    !meansEmpty &&
    !coversEmpty &&
    field.kind !== "boolean" &&
    !NEVER_EMPTY.includes(path)
  ) {
    note(
      `${operator} also leaves out records in which \`${path}\` is empty; add ^OR${path}ISEMPTY to keep them.`,
    );
  }
}

/** Whether operator and value suit the field. */
export function checkAgainstField(term: Condition, field: Field, clause: Clause, verdicts: Verdicts) {
  const { field: path, operator } = term;
  if (field.kind === "journal") {
    verdicts.rejectOrWarn(
      `The instance does not test a term on \`${path}\` against that journal. Use \`text\`, which searches notes too.`,
    );
  } else if (isOneOf(operator, PATTERN_OPERATORS) && (field.kind === "number" || field.kind === "boolean")) {
    verdicts.rejectOrWarn(
      `${operator} matches nothing on \`${path}\`, which is a ${field.kind}; use = or IN with stored values.`,
    );
  } else if (
    isOneOf(operator, PATTERN_OPERATORS) &&
    field.kind === "reference" &&
    isSysId(term.value.trim())
  ) {
    verdicts.rejectOrWarn(`${operator} tests the name in \`${path}\`, not its sys_id; use = or !=.`);
  } else if (
    field.kind === "list" &&
    (["=", "!=", "IN", "NOT IN"].includes(operator) || isOneOf(operator, PATTERN_OPERATORS)) &&
    !/^([\da-f,]{32,}|\S*@\S+|javascript:.*|NULL|)$/i.test(term.value.trim())
  ) {
    verdicts.rejectOrWarn(
      `\`${path}\` holds sys_ids, so a name matches nothing. Write ${path}LIKE<sys_id>, or for me ${path}LIKEjavascript:gs.getUserID()`,
    );
  } else if (DATE_OPERATOR.test(operator) && !["time", "date", "duration", "unknown"].includes(field.kind)) {
    verdicts.rejectOrWarn(`${operator} needs a date, and \`${path}\` is not one.`);
  }
  for (const literal of literalsOf(term)) checkLiteral(term, field, literal, verdicts);
  checkSurprises(term, field, clause, verdicts);
}
