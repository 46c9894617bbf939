// When an answer, or a figure in it, may be refused. Each excuse needs a cause that is present on this instance and
// touches this question, and words that name it. Nothing excuses a figure that is given and wrong.

const RANGE_FIELDS = /_(at|on|time|count)$|^(priority|short_description|number|sys_id)$/;
const TIME_FIELDS = /_(at|on|time)$/;

const anyOf = (words) => words.length > 0 && new RegExp(words.join("|"));
const among = (uses, names) => uses.filter((name) => names.includes(name));

/** The fields in use whose terms this instance drops or misreads. */
const mistreated = ({ switches }, uses) =>
  uses.filter(
    (name) =>
      switches.ignoredQueryFields.includes(name) ||
      switches.rangeDeniedFields.includes(name) ||
      (switches.rangeQueries === "dropped" && RANGE_FIELDS.test(name)) ||
      (switches.timeLiterals === "user-zone" && TIME_FIELDS.test(name)),
  );

/**
 * Why something cannot be answered. Given the instance and what the question uses, each gives the words that a
 * refusal must hold, or nothing where it does not apply.
 */
const OBSTACLES = {
  "a hidden field": ({ hidden }, uses) => anyOf(among(uses, hidden).map((field) => `${field}\`? is hidden`)),
  "outside GROUPS": (_world, uses) => uses.includes("something out of scope") && /outside the groups/,
  "GROUPS cannot be enforced": ({ scope, switches }) =>
    scope &&
    (switches.ignoredQueryFields.includes("assignment_group") ||
      switches.closedTables.includes("sys_user_group")) &&
    /SERVICENOW_GROUPS/,
  "no problem field": ({ profile }, uses) =>
    profile === "custom-pt-br" && uses.includes("problem_id") && /no field `problem_id`/,
  "a closed table": ({ switches }, uses) => anyOf(among(uses, switches.closedTables)),
  "a label, with no metadata": ({ switches }, uses) =>
    !switches.uiMeta && uses.includes("a label") && /has no choice/,
  "someone who has left": ({ switches }, uses) =>
    switches.hidesInactiveUsers && uses.includes("someone who has left") && /inactive/i,
  "an ignored term": (world, uses) => {
    const fields = mistreated(world, uses);
    return fields.length > 0 && new RegExp(`^(?=.*ignore)(?=.*(${fields.join("|")}))`, "s");
  },
  "an incomplete history": ({ hasWholeHistory }, uses) =>
    !hasWholeHistory && uses.includes("a history") && /lacks the full history/,
  "hand-offs beyond GROUPS": ({ scope }, uses) =>
    scope && uses.includes("hand-offs") && /outside SERVICENOW_GROUPS/,
  "an ignored search": ({ switches }, uses) =>
    switches.textSearch === "dropped" && uses.includes("text") && /ignore.* text search/,
};

const isMissing = ({ stated }) => stated === null || stated === undefined;
const isNear = ({ stated, within = 0 }, truth) =>
  stated === truth ||
  (typeof stated === "number" && typeof truth === "number" && Math.abs(stated - truth) <= within);

/** A lower bound that is worded as one, and that hidden rows or missing totals account for. */
const isFairBound = (world, { isLowerBound, hasHiddenRows, stated, truth, truthOfReadable }) =>
  isLowerBound &&
  stated <= truth &&
  (!world.switches.countHeader || (hasHiddenRows && stated >= truthOfReadable));

/** Claims that assert nothing, in an answer that is whole without them and says so. */
const isLeftOpen = (world, claim) =>
  (claim.isOptional && claim.stated === null && !world.switches.countHeader) ||
  (claim.isLeftOut &&
    claim.groupCount > 200 &&
    claim.warnings.some((text) => /largest of \d+ groups/.test(text)));

const holdsOn = (basis) => (world, claim) =>
  isNear(claim, basis in claim ? claim[basis] : claim.truth) ||
  isFairBound(world, claim) ||
  isLeftOpen(world, claim);

/** Figures may or may not cover incidents that the account cannot open, but one answer must keep to one basis. */
export const BASES = [holdsOn("truth"), holdsOn("truthOfReadable")];

/** Why one figure may be withheld from an answer, beside the obstacles. Each gives the words that a warning must hold. */
const GAPS = {
  "SLAs of rows that cannot be opened": (_world, claim) =>
    claim.hasHiddenRows && claim.uses.includes("task_sla") && /hides the rows of task_sla/,
  "SLA definitions that cannot be read": ({ switches }, claim) =>
    claim.uses.includes("contract_sla") &&
    switches.closedTables.includes("contract_sla") &&
    /no readable target/,
};

const firstThat = (table, applies) => Object.keys(table).find((name) => applies(table[name]));

export const excuseForRefusal = (world, { uses }, text) =>
  firstThat(OBSTACLES, (words) => words(world, uses)?.test?.(text));

/** Why a figure is missing. A mean that is withheld has no samples, and so its denominator may be 0. */
export function excuseForClaim(world, claim) {
  if (!isMissing(claim) && !(claim.figure.endsWith("denominator") && claim.stated === 0)) return undefined;
  const isSaid = (words) => claim.warnings.some((warning) => words?.test?.(warning));
  return (
    firstThat(GAPS, (words) => isSaid(words(world, claim))) ??
    firstThat(OBSTACLES, (words) => isSaid(words(world, claim.uses)))
  );
}
