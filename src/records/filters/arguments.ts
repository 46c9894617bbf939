import { DateTime } from "luxon";
import { Failure, invalid } from "../../core/failure.ts";
import { fold, listed, quoted, unique } from "../../core/words.ts";
import { meansMe, meansNobody } from "../../instance/choice-words.ts";
import { choiceLabel, isWholeNumber, matchChoices, validChoices } from "../../instance/choices.ts";
import { describeMe } from "../../instance/identity.ts";
import type { Metadata } from "../../instance/metadata.ts";
import { DIRECTORIES, type Directory } from "../../instance/references.ts";
import { type Choice, fieldOf, lacksField } from "../../instance/schema.ts";
import { type DATE_FIELDS, MY_GROUPS_FILTER, STATE } from "../../instance/stock.ts";
import { anyOf, type Clause, eitherOf, where } from "../../servicenow/query/query.ts";
import { isSysId } from "../../servicenow/row.ts";
import type { Context } from "../context.ts";
import { usableField } from "../field-path.ts";
import { parseIdentifier } from "../input/identifier.ts";
import { parseSpan, type WindowArguments } from "../input/window.ts";
import type { Reader } from "../reader.ts";
import { breachedBy, breachingBetween, NOT_CANCELLED, NOT_ENDED, RUNNING } from "../slas.ts";
import { openConditions } from "../states.ts";
import type { Filter } from "./filter.ts";
import { resolveForFilter } from "./former-names.ts";
import { inInstanceWords } from "./loose-choices.ts";
import { waitingOnCaller } from "./waiting.ts";

export interface Filters extends WindowArguments {
  state?: string[];
  priority?: string[];
  assigned_to?: string;
  caller?: string;
  group?: string;
  ci?: string;
  parent?: string;
  category?: string[];
  problem?: string;
  was_with?: string;
  touched_by?: string;
  waiting_on?: "us" | "caller";
  text?: string;
  sla?: "breached" | "running" | "overdue";
  sla_within?: string;
  date_field?: keyof typeof DATE_FIELDS;
}

const is = (text: string, word: string) => fold(text) === word;

async function choiceValues({ metadata, warnings }: Context, name: string, text: string): Promise<string[]> {
  const matches = async (schema = metadata.schema()) =>
    matchChoices(fieldOf(await schema, name), text.trim()).map(({ value }) => value);
  const known = await matches();
  if (known.length > 0) return known;
  if (name === "state" && is(text, "resolved")) return metadata.knownResolvedStates;
  const fresh = isWholeNumber(text.trim()) ? [] : await matches(metadata.freshSchema());
  if (fresh.length > 0) return fresh;
  const schema = await metadata.schema();
  const field = fieldOf(schema, name);
  const problem = `\`${name}\` has no choice ${quoted(text)}. ${validChoices(field)}`;
  if (!isWholeNumber(text.trim())) {
    if (schema.loadError && !field.choices) throw schema.loadError;
    metadata.rejectOrWarn(name === "state" ? `${problem} \`open\` works too.` : problem);
  } else if (field.choices && !field.choicesPartial) warnings.add("surprising", problem);
  return [text.trim()];
}

/** “Awaiting Vendor” is a state on one instance, and on another a reason for being on hold. */
async function holdReasons(metadata: Metadata, text: string): Promise<Choice[]> {
  const schema = await metadata.schema();
  const isState = isWholeNumber(text.trim()) || matchChoices(fieldOf(schema, "state"), text).length > 0;
  return isState ? [] : matchChoices(fieldOf(schema, "hold_reason"), text);
}

async function choiceFilter(context: Context, name: "state" | "priority", typed: string[]): Promise<Filter> {
  const texts = await Promise.all(typed.map((text) => inInstanceWords(context, name, text)));
  const field = fieldOf(await context.metadata.schema(), name);
  const wantsOpen = name === "state" && texts.some((text) => is(text, "open"));
  const values: string[] = [];
  const reasons: Choice[] = [];
  for (const text of texts.filter((candidate) => !(wantsOpen && is(candidate, "open")))) {
    const asReasons = name === "state" ? await holdReasons(context.metadata, text) : [];
    reasons.push(...asReasons);
    if (asReasons.length === 0) values.push(...(await choiceValues(context, name, text)));
  }
  const labels = values.map((value) => choiceLabel(field, value));
  const alternatives: Clause[][] = [
    ...(wantsOpen ? [openConditions(context.metadata).map((condition) => [condition])] : []),
    ...(values.length > 0 ? [[anyOf(name, unique(values))]] : []),
    ...(reasons.length > 0
      ? [
          [
            [where("state", "=", STATE.onHold)],
            anyOf(
              "hold_reason",
              reasons.map(({ value }) => value),
            ),
          ],
        ]
      : []),
  ];
  return {
    clauses: eitherOf(alternatives),
    description: `${name}: ${[...(wantsOpen ? ["open"] : []), ...labels, ...reasons.map(({ label }) => `on hold, ${label}`)].join(" or ")}`,
  };
}

async function referenceFilter(
  context: Reader,
  field: string,
  directory: Directory,
  text: string,
): Promise<Filter> {
  if (meansNobody(text)) return { clauses: [[where(field, "ISEMPTY")]], description: `${field}: nobody` };
  const isMe = directory === DIRECTORIES.user && meansMe(text);
  const [{ id, name }] = await Promise.all([
    resolveForFilter(context, field, directory, text),
    usableField(context, "incident", field),
  ]);
  if (field === "assignment_group" && !(await context.policy.covers(id)))
    throw await context.policy.outOfScope(`${quoted(name)} is`);
  return {
    clauses: [[where(field, "=", id)]],
    description: `${field}: ${isMe ? `me, which is the account ${describeMe(await context.metadata.me())}` : name}`,
  };
}

/** A service is a CI too, but incidents name it in a field of its own. */
async function ciFilter(context: Reader, text: string): Promise<Filter> {
  const onlyCi = () => referenceFilter(context, "cmdb_ci", DIRECTORIES.ci, text);
  if (meansNobody(text) || context.policy.hides("business_service")) return onlyCi();
  const [{ id, name }, schema] = await Promise.all([
    resolveForFilter(context, "cmdb_ci", DIRECTORIES.ci, text, ["business_service"]),
    context.metadata.schema(),
    usableField(context, "incident", "cmdb_ci"),
  ]);
  if (lacksField(schema, "business_service")) return onlyCi();
  return {
    clauses: [["cmdb_ci", "business_service"].map((field) => where(field, "=", id))],
    description: `cmdb_ci or business_service: ${name}`,
  };
}

async function myGroupsFilter({ metadata, warnings }: Context): Promise<Filter> {
  const [groups, me] = await Promise.all([metadata.myGroups(), metadata.me()]);
  const whose = `assignment_group: the groups of ${describeMe(me)}`;
  if (!groups) {
    warnings.add(
      "unchecked",
      "Group memberships cannot be read, so the instance's own “one of my groups” filter was used, unverified.",
      [{ code: "groups_unchecked" }],
    );
    return { clauses: [[where("assignment_group", "DYNAMIC", MY_GROUPS_FILTER)]], description: whose };
  }
  if (groups.length === 0)
    throw new Failure("not_found", `${describeMe(me)} belongs to no group. Name the group.`);
  return {
    clauses: [
      anyOf(
        "assignment_group",
        groups.map(({ id }) => id),
      ),
    ],
    description: `${whose}: ${listed(groups.map(({ name }) => name))}`,
  };
}

async function parentFilter({ metadata, incidents, policy }: Reader, text: string): Promise<Filter> {
  const identifier = parseIdentifier(text, metadata.origin);
  const id =
    isSysId(identifier.value) && !policy.hasScope
      ? identifier.value
      : (await incidents.locate(identifier, [])).id;
  return { clauses: [[where("parent_incident", "=", id)]], description: `parent: ${identifier.value}` };
}

async function categoryFilter(context: Context, texts: string[]): Promise<Filter> {
  await usableField(context, "incident", "category");
  const valuesOf = async (text: string) =>
    choiceValues(context, "category", await inInstanceWords(context, "category", text));
  const values = unique((await Promise.all(texts.map(valuesOf))).flat());
  const field = fieldOf(await context.metadata.schema(), "category");
  return {
    clauses: [anyOf("category", values)],
    description: `category: ${values.map((value) => choiceLabel(field, value)).join(" or ")}`,
  };
}

/** Some instances have no such field, and that is said before a number is looked for. */
async function problemFilter(reader: Reader, text: string): Promise<Filter> {
  await usableField(reader, "incident", "problem_id");
  return referenceFilter(reader, "problem_id", DIRECTORIES.problem, is(text, "none") ? "nobody" : text);
}

/** The filters that become plain conditions on the incident. */
export function fieldFilters(
  reader: Reader,
  { state, priority, assigned_to, caller, group, ci, parent, category, problem, waiting_on }: Filters,
): Promise<Filter[]> {
  const filters = [
    state && choiceFilter(reader, "state", state),
    priority && choiceFilter(reader, "priority", priority),
    assigned_to && referenceFilter(reader, "assigned_to", DIRECTORIES.user, assigned_to),
    caller && referenceFilter(reader, "caller_id", DIRECTORIES.user, caller),
    group &&
      (is(group, "mine")
        ? myGroupsFilter(reader)
        : referenceFilter(reader, "assignment_group", DIRECTORIES.group, group)),
    ci && ciFilter(reader, ci),
    parent && parentFilter(reader, parent),
    category && categoryFilter(reader, category),
    problem && problemFilter(reader, problem),
    waiting_on === "caller" && waitingOnCaller(reader),
  ];
  return Promise.all(filters.filter((filter) => filter instanceof Promise));
}

/** What one of the incident's SLA records must meet. */
export function slaFilter({ sla, sla_within }: Filters, now: number): Filter | undefined {
  if (!sla_within)
    return (
      sla && {
        clauses:
          sla === "running"
            ? [[RUNNING]]
            : [...breachedBy(now), [sla === "overdue" ? NOT_ENDED : NOT_CANCELLED]],
        description: `sla: ${sla}`,
      }
    );
  const span = parseSpan(sla_within);
  if (!span) throw invalid(`\`sla_within\` takes a span such as 30m, 2h or 1d, not ${quoted(sla_within)}.`);
  if (sla && sla !== "running")
    throw invalid(
      `\`sla_within\` is for SLAs that have yet to breach. Ask for \`sla: ${sla}\` in a call of its own.`,
    );
  const by = DateTime.fromMillis(now, { zone: "utc" }).plus(span).toMillis();
  return { clauses: breachingBetween(now, by), description: `sla: will breach within ${sla_within}` };
}
