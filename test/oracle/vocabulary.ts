// What can be asked, and what each word means on plain rows. A new filter, grouping or metric is one entry here.
// `uses` names the fields and tables that an entry rests on: only trouble with those can excuse an answer.
import { stored } from "../support/desk.ts";
import { DAY, HOUR, instant, MINUTE } from "./world.ts";

const SLA = ["task_sla", "stage", "has_breached", "planned_end_time"];
const OPEN = ["active", "state"];

const isOpen = (row) => row.active === "true" && row.state !== "6";
export const isSolved = (row) => row.state === "6" || row.state === "7";
const isRunning = (sla) => sla.stage === "in_progress";
const isBreached = (sla, now) =>
  sla.stage !== "cancelled" &&
  (sla.has_breached === "true" || (isRunning(sla) && instant(sla.planned_end_time) <= now));
const isOverdue = (sla, now) => sla.active === "true" && isBreached(sla, now);
const isDueWithin = (sla, now, span) =>
  isRunning(sla) && !isBreached(sla, now) && instant(sla.planned_end_time) <= now + span;
const isMet = (sla, row) =>
  sla.has_breached === "false" &&
  (["completed", "achieved"].includes(sla.stage) || (sla.stage === "paused" && row.state === "6"));

const STATE_LABELS = {
  1: ["New", "Novo"],
  2: ["In Progress", "Em andamento"],
  6: ["Resolved", "Resolvido"],
  7: ["Closed", "Encerrado"],
};

const person = (field) => (dice, world) => {
  if (dice.chance(0.15)) return { value: "nobody", uses: [field], test: (row) => row[field] === "" };
  if (dice.chance(0.2)) return { value: "me", uses: [field], test: (row) => row[field] === world.me };
  const id = dice.pick(world.everyIncident.filter((row) => row[field]))[field];
  const user = world.users.find(({ sys_id }) => sys_id === id);
  const hasNamesake = world.users.some((other) => other !== user && other.name === user.name);
  return {
    value: dice.pick([user.user_name, user.email, ...(hasNamesake ? [] : [user.name])]),
    uses: [field, "sys_user", ...(user.active === "true" ? [] : ["someone who has left"])],
    test: (row) => row[field] === id,
  };
};

const term = (field, rest, test) => ({ field, text: field + rest, test: (row) => test(row[field] ?? "") });

/** As in ServiceNow, `!=` leaves out empty values. */
const TERMS = [
  () => term("category", "=network", (value) => value === "network"),
  () => term("category", "!=software", (value) => value !== "software" && value !== ""),
  () => term("category", "INhardware,database", (value) => value === "hardware" || value === "database"),
  () => term("urgency", "=2", (value) => value === "2"),
  () => term("priority", "<=3", (value) => Number(value) <= 3),
  () => term("active", "=false", (value) => value === "false"),
  () => term("reassignment_count", ">0", (value) => Number(value) > 0),
  () => term("assigned_to", "ISEMPTY", (value) => value === ""),
  () => term("cmdb_ci", "ISNOTEMPTY", (value) => value !== ""),
  () => term("short_description", "LIKEvpn", (value) => /vpn/i.test(value)),
  (dice, { now }) => {
    const time = stored(now - dice.below(30 * 24) * HOUR);
    return term("opened_at", `>=${time}`, (value) => value >= time);
  },
];

const folded = (texts) => texts.join(" ").normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();

/** A word that finds the same incidents whether it is sought whole or by its stem, in the title or anywhere. */
function plainWord(dice, { everyIncident }) {
  const title = dice.pick(everyIncident).short_description;
  const inTitle = (word, row) => row.short_description.toLowerCase().split(" ").includes(word);
  const anywhere = (word, { short_description, description, close_notes, journal }) =>
    folded([short_description, description, close_notes, ...journal.map(({ text }) => text)]).includes(
      word.slice(0, 3),
    );
  const words = title.toLowerCase().split(" ");
  const word =
    words.find(
      (word) =>
        /^[a-z]{4,}$/.test(word) && everyIncident.every((row) => inTitle(word, row) || !anywhere(word, row)),
    ) ?? "zeppelin";
  return { value: word, uses: ["text", "short_description"], test: (row) => inTitle(word, row) };
}

/** By argument: draws a value, and gives the test that an incident must pass. */
export const FILTERS = {
  state(dice, { profile }) {
    const states = dice.some(["open", "open", "1", "2", "3", "6", "7", "8"], 3);
    const label = (state) => STATE_LABELS[state]?.[profile === "custom-pt-br" ? 1 : 0] ?? state;
    const isLabelled = dice.chance(0.3);
    return {
      value: isLabelled ? states.map(label) : states,
      uses: [...(states.includes("open") ? OPEN : ["state"]), ...(isLabelled ? ["a label"] : [])],
      test: (row) => states.includes(row.state) || (states.includes("open") && isOpen(row)),
    };
  },
  priority(dice) {
    const priorities = dice.some(["1", "2", "3", "4", "5"], 4);
    const prefix = dice.pick(["", "P"]);
    return {
      value: priorities.map((priority) => prefix + priority),
      uses: ["priority", ...(prefix ? ["a label"] : [])],
      test: (row) => priorities.includes(row.priority),
    };
  },
  assigned_to: person("assigned_to"),
  caller: person("caller_id"),
  group(dice, { groups, myGroups, covers }) {
    const uses = ["assignment_group"];
    if (dice.chance(0.25))
      return { value: "mine", uses, test: (row) => myGroups.includes(row.assignment_group) };
    const { name, sys_id } = dice.pick(groups);
    return {
      value: name,
      uses: [...uses, "sys_user_group", ...(covers(sys_id) ? [] : ["something out of scope"])],
      test: (row) => row.assignment_group === sys_id,
    };
  },
  was_with(dice, world) {
    const { value, uses, test } = FILTERS.group(dice, world);
    return {
      value,
      uses: [...uses, "a history", ...(value === "mine" ? ["sys_user_grmember"] : [])],
      test: (row) => row.groups.some((assignment_group) => test({ assignment_group })),
    };
  },
  ci(dice, { items }) {
    const { name, sys_id } = dice.pick(items);
    return {
      value: name,
      uses: ["cmdb_ci", "business_service"],
      test: (row) => row.cmdb_ci === sys_id || row.business_service === sys_id,
    };
  },
  parent(dice, { everyIncident, covers }) {
    const id = dice.pick(everyIncident.filter((row) => row.parent_incident)).parent_incident;
    const { number, assignment_group } = everyIncident.find(({ sys_id }) => sys_id === id);
    return {
      value: number,
      uses: ["parent_incident", ...(covers(assignment_group) ? [] : ["something out of scope"])],
      test: (row) => row.parent_incident === id,
    };
  },
  category(dice) {
    const value = dice.some(["network", "software", "hardware", "database"], 2);
    return { value, uses: ["category", "a label"], test: (row) => value.includes(row.category) };
  },
  problem(dice, { everyIncident }) {
    const id = dice.chance(0.5) && everyIncident.find((row) => row.problem_id)?.problem_id;
    return {
      value: id || "nobody",
      uses: ["problem_id"],
      test: (row) => (row.problem_id ?? "") === (id || ""),
    };
  },
  waiting_on(dice, world) {
    if (dice.chance(0.5))
      return {
        value: "caller",
        uses: ["state", "hold_reason"],
        test: (row) => row.state === "3" && row.hold_reason === "1",
      };
    const { uses, test } = QUEUE_PARTS.caller_replied;
    return { value: "us", uses, test: (row) => test(row, world) };
  },
  sla(dice, { now }) {
    const [value, test] = dice.pick(
      Object.entries({ breached: isBreached, running: isRunning, overdue: isOverdue }),
    );
    return { value, uses: [...SLA, "an SLA filter"], test: (row) => row.slas.some((sla) => test(sla, +now)) };
  },
  sla_within(dice, { now }) {
    const [value, span] = dice.pick(
      Object.entries({ "5m": 5 * MINUTE, "30m": 30 * MINUTE, "4h": 4 * HOUR, "2d": 2 * DAY }),
    );
    return {
      value,
      excludes: "sla",
      uses: [...SLA, "an SLA filter"],
      test: (row) => row.slas.some((sla) => isDueWithin(sla, +now, span)),
    };
  },
  query(dice, world) {
    const oneOrTwo = (draw) => Array.from({ length: dice.chance(0.3) ? 2 : 1 }, draw);
    const branches = oneOrTwo(() => oneOrTwo(() => oneOrTwo(() => dice.pick(TERMS)(dice, world))));
    const printed = (clause) => clause.map(({ text }) => text).join("^OR");
    return {
      value: branches.map((clauses) => clauses.map(printed).join("^")).join("^NQ"),
      uses: branches.flat(2).map(({ field }) => field),
      test: (row) =>
        branches.some((clauses) => clauses.every((clause) => clause.some(({ test }) => test(row)))),
    };
  },
  text: plainWord,
};

const column = (field) => ({ key: field, uses: [field], of: (row) => row[field] });

const local = ({ now }, time) => now.plus(time - now);
const byClock = (key) => ({
  key,
  uses: ["a period", "a scan"],
  of: (_row, world, { at }) => (at ? String(local(world, at)[key]) : ""),
});
const AGE_BANDS = Object.entries({
  "0-1d": 1,
  "1-3d": 3,
  "3-7d": 7,
  "7-30d": 30,
  "30-90d": 90,
  "90d+": Infinity,
});

const ENDING = [...OPEN, "opened_at", "resolved_at", "closed_at", "sys_updated_on"];
export const endOf = (row) =>
  isOpen(row)
    ? Number.NaN
    : instant((isSolved(row) && row.resolved_at) || row.closed_at || row.sys_updated_on);

/** By the name in `group_by`: the key in the result, and an incident's value when it is counted at a time and age. */
export const GROUPINGS = {
  age: {
    key: "age",
    uses: [...ENDING, "a scan"],
    of: (_row, _world, { age }) => AGE_BANDS.find(([, days]) => age < days * DAY)[0],
  },
  hour: byClock("hour"),
  weekday: byClock("weekday"),
  assigned_to: column("assigned_to"),
  assignment_group: column("assignment_group"),
  caller_id: column("caller_id"),
  category: column("category"),
  cmdb_ci: column("cmdb_ci"),
  group: column("assignment_group"),
  priority: column("priority"),
  reopen_count: column("reopen_count"),
  state: column("state"),
};

const share = (field) => ({
  uses: [field],
  within: 0.0001,
  samples: (row) => [Number(row[field]) > 0 ? 1 : 0],
});

const resolveTime = {
  uses: ["opened_at", "resolved_at"],
  within: 0.5,
  samples: (row) =>
    isSolved(row) && row.resolved_at ? [(instant(row.resolved_at) - instant(row.opened_at)) / 1000] : [],
};

const quantile = (share) => (values) => {
  const sorted = values.toSorted((a, b) => a - b);
  const position = (sorted.length - 1) * share;
  return sorted[Math.floor(position)] * (1 - (position % 1)) + sorted[Math.ceil(position)] * (position % 1);
};

const slasFor = (row, target) => row.slas.filter((sla) => !target || sla.target === target);
const slaShare = (target) => ({
  uses: [...SLA, "sla_met", ...(target ? ["contract_sla"] : [])],
  within: 0.0001,
  samples: (row, { now }) =>
    slasFor(row, target).flatMap((sla) => (isBreached(sla, +now) ? [0] : isMet(sla, row) ? [1] : [])),
});

const flow = (counts) => ({ uses: ENDING, counts });
const ended = (test) =>
  flow(
    (row, from, to) =>
      test(row) &&
      endOf(row) >= from &&
      endOf(row) < to && { at: endOf(row), age: endOf(row) - instant(row.opened_at) },
  );
const hasLeft = (row, group) => row.groups.slice(0, -1).includes(group);

/**
 * Each is the mean of the samples that the incidents give, or what `combine` makes of them, to `within` for
 * rounding. One with `counts` takes incidents of any age: it gives the time and age at which one counts in a span.
 */
export const METRICS = {
  mttr: resolveTime,
  median_ttr: { ...resolveTime, within: 0.501, combine: quantile(0.5) },
  p90_ttr: { ...resolveTime, within: 0.501, combine: quantile(0.9) },
  sla_met: slaShare(),
  response_sla_met: slaShare("response"),
  resolution_sla_met: slaShare("resolution"),
  time_to_respond: {
    ...slaShare("response"),
    within: 0.5,
    samples: (row) =>
      slasFor(row, "response")
        .filter(({ stage, end_time }) => end_time && ["completed", "achieved", "breached"].includes(stage))
        .map(({ start_time, end_time }) => (instant(end_time) - instant(start_time)) / 1000),
  },
  first_time_fix: {
    uses: ["resolved_at", "reopen_count", "reassignment_count"],
    within: 0.0001,
    samples: (row) =>
      isSolved(row) ? [Number(row.reopen_count === "0" && row.reassignment_count === "0")] : [],
    byHolder: (row, group) =>
      isSolved(row) ? [Number(row.reopen_count === "0" && !hasLeft(row, group))] : [],
  },
  backlog: flow(
    (row, _from, to) =>
      instant(row.opened_at) < to &&
      !(endOf(row) < to) && { at: instant(row.opened_at), age: to - instant(row.opened_at) },
  ),
  resolved: ended(isSolved),
  cancelled: ended((row) => row.state === "8"),
  reopen_rate: share("reopen_count"),
  reassignment_rate: {
    ...share("reassignment_count"),
    byHolder: (row, group) => [Number(hasLeft(row, group))],
  },
};

export const DATE_FIELDS = {
  opened: "opened_at",
  updated: "sys_updated_on",
  resolved: "resolved_at",
  closed: "closed_at",
};

/** Fields that sort as text does: by their stored values, or by the name of a person. */
export const SORTS = ["opened_at", "sys_updated_on", "resolved_at", "priority", "number", "assigned_to"];

const whileOpen = (uses, test) => ({
  uses: [...OPEN, ...uses],
  test: (row, world) => isOpen(row) && test(row, world),
});
const since = (field) => ({ uses: [field], test: (row, _world, from) => instant(row[field]) >= from });

/** The parts of a queue summary, with `open` for its headline. */
export const QUEUE_PARTS = {
  open: whileOpen([], () => true),
  critical: whileOpen(["priority"], (row) => Number(row.priority) <= 2),
  sla_breached: whileOpen(SLA, (row, { now }) => row.slas.some((sla) => isOverdue(sla, +now))),
  sla_breaching: whileOpen(SLA, (row, { now }) => row.slas.some((sla) => isDueWithin(sla, +now, 4 * HOUR))),
  unassigned: whileOpen(["assigned_to"], (row) => row.assigned_to === ""),
  caller_replied: whileOpen(["comments", "caller_id"], ({ journal, caller_id }, { users }) => {
    const last = journal.find(({ field }) => field === "comments");
    return users.some(({ sys_id, name }) => sys_id === caller_id && name === last?.author);
  }),
  stale: whileOpen(["sys_updated_on"], (row, { now }) => instant(row.sys_updated_on) < now - 3 * DAY),
  opened: since("opened_at"),
  resolved: {
    uses: ["resolved_at", "state"],
    test: (row, _world, from) => isSolved(row) && instant(row.resolved_at) >= from,
  },
};
