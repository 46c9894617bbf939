// A random instance, with its settings, and its rows as they are stored.
import { DateTime } from "luxon";
import { createSimulator } from "../../src/simulator/index.ts";

import { openDesk, stored } from "../support/desk.ts";

export const MINUTE = 60_000;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

/** NaN for an empty time, which is then neither before nor after any other. */
export const instant = (text) => Date.parse(`${text.replace(" ", "T")}Z`);

const PROFILES = ["itil", "itil", "custom-pt-br", "locked-down"];

/** Lord Howe moves its clocks by half an hour, and Santiago moves them at midnight. */
const ZONES = [
  "America/Los_Angeles",
  "America/Santiago",
  "America/St_Johns",
  "Asia/Kathmandu",
  "Asia/Kolkata",
  "Australia/Lord_Howe",
  "Europe/London",
  "Pacific/Kiritimati",
  "UTC",
];

/** Days on which one of those zones changes its clocks, the ends of a year and of a leap February, and a plain day. */
const DAYS = [
  "2026-03-08",
  "2026-03-29",
  "2026-04-05",
  "2026-06-17",
  "2026-09-06",
  "2026-10-04",
  "2026-10-25",
  "2026-11-01",
  "2026-12-31",
  "2028-02-29",
];

const TIMES = ["opened_at", "resolved_at", "closed_at", "sys_updated_on", "planned_end_time"];
const FILTERED_FIELDS = [
  ...TIMES,
  ...["active", "state", "priority", "category", "urgency", "parent_incident", "short_description"],
  ...["assigned_to", "caller_id", "assignment_group", "cmdb_ci", "business_service", "stage", "has_breached"],
];
const TABLES = ["task_sla", "contract_sla", "sys_user_grmember", "sys_user", "sys_user_group", "cmdb_ci"];
const HIDEABLE = [
  "description",
  "caller_id",
  "comments",
  "priority",
  "resolved_at",
  "category",
  "reopen_count",
];

/** Ways in which healthy instances differ. */
const VARIANTS = {
  resolutionSlaOnResolve: (dice) => dice.pick(["pauses", "completes"]),
  slaStages: (dice) => dice.pick(["modern", "compatibility"]),
  invalidQuery: (dice) => dice.pick(["dropped", "no-rows"]),
  journalTable: (dice) => dice.pick(["closed", "readable"]),
  slaTargets: (dice) => dice.pick(["set", "empty"]),
  hidesInactiveUsers: (dice) => dice.chance(0.5),
  emptyValuesSort: (dice) => dice.pick(["first", "last"]),
};

/** Switches that take something away. */
const FAULTS = {
  aggregates: () => false,
  closedTables: (dice) => dice.some(TABLES, 2),
  countHeader: () => false,
  ignoredQueryFields: (dice) => dice.some(FILTERED_FIELDS, 3),
  linkHeader: () => false,
  orTextSearch: () => "dropped",
  rangeDeniedFields: (dice) => dice.some([...TIMES, "short_description", "priority", "sys_id"], 2),
  rangeQueries: () => "dropped",
  refIncidentWalks: () => "dropped",
  relatedListQueries: (dice) => dice.pick(["dropped", "markers-dropped", "no-rows"]),
  textSearch: (dice) => dice.pick(["unindexed", "dropped"]),
  timeLiterals: () => "user-zone",
  uiMeta: () => false,
  unreadableQueryField: () => "forbidden",
};

function drawSwitches(dice) {
  const faults = dice.chance(0.35) ? [] : dice.some(Object.keys(FAULTS), 4);
  return Object.fromEntries([
    ...Object.entries(VARIANTS).map(([name, draw]) => [name, draw(dice)]),
    ...faults.map((name) => [name, FAULTS[name](dice)]),
  ]);
}

/** Rows that the seeded history lacks: on each side of a midnight, with empty fields, and with odd SLAs. */
function addAwkwardRows(sim, dice, now) {
  const models = sim.rows("incident");
  const [definition] = sim.rows("task_sla");
  for (let index = 0; index < 16; index++) {
    const { sys_id: _id, number: _number, ...model } = dice.pick(models);
    const midnight = now.minus({ days: dice.below(9) }).startOf(dice.pick(["day", "day", "week", "month"]));
    const edge = midnight.toMillis() - dice.pick([0, 1000]);
    const opened = model.resolved_at ? edge - (1 + dice.below(90)) * HOUR : edge;
    const { sys_id } = sim.insert("incident", {
      ...model,
      opened_at: stored(opened),
      sys_updated_on: stored(edge),
      resolved_at: model.resolved_at && stored(edge),
      closed_at: model.closed_at && stored(edge),
      calendar_stc: model.resolved_at && String((edge - opened) / 1000),
      reopen_count: String(dice.below(3)),
      ...(dice.chance(0.3) && { [dice.pick(["assignment_group", "category", "cmdb_ci", "caller_id"])]: "" }),
      ...(dice.chance(0.15) && { caller_id: sim.landmarks.users.inactive }),
    });
    const stage = dice.pick(model.active === "true" ? ["cancelled", "in_progress", "paused"] : ["cancelled"]);
    const due = now.toMillis() + dice.pick([-HOUR, -MINUTE, 4 * MINUTE, 28 * MINUTE, 4 * HOUR - MINUTE, DAY]);
    sim.insert("task_sla", {
      task: sys_id,
      sla: definition.sla,
      stage,
      active: String(stage !== "cancelled"),
      has_breached: String(due < now.toMillis() && dice.chance(0.5)),
      start_time: stored(opened),
      planned_end_time: stored(due),
    });
  }
}

/** What imports and local business rules leave behind. Each adds altered copies of a few rows that it suits. */
const ODDITIES = {
  "calendar_stc is not the time to resolve": {
    table: "incident",
    suits: (row) => row.resolved_at,
    values: (dice) => ({ calendar_stc: dice.pick(["", "0", String(dice.below(DAY / 1000))]) }),
  },
  "cancelled with no closing time": {
    table: "incident",
    suits: (row) => row.state === "7" || row.state === "8",
    values: () => ({ state: "8", resolved_at: "", closed_at: "", calendar_stc: "" }),
  },
  "open with an old resolution time": {
    table: "incident",
    suits: (row) => ["1", "2", "3"].includes(row.state),
    values: (_dice, row) => ({ resolved_at: row.sys_updated_on }),
  },
  "an unknown SLA stage": {
    table: "task_sla",
    suits: (row) => row.stage !== "cancelled",
    values: (dice) => ({ stage: dice.pick(["u_waived", "u_under_review"]) }),
  },
};

function addOddities(sim, dice) {
  const names = Object.keys(ODDITIES).filter(() => dice.chance(0.25));
  for (const { table, suits, values } of names.map((name) => ODDITIES[name])) {
    const suited = sim.rows(table).filter(suits);
    for (const { sys_id: _id, number: _number, ...row } of suited.length > 0 ? dice.some(suited, 8) : [])
      sim.insert(table, { ...row, ...values(dice, row) });
  }
  return names;
}

/**
 * By sys_id, the groups that have held each incident, the present one last. The rows that were added here get a
 * history of their own, which `isRecorded` puts on the instance.
 */
function groupHistories(sim, dice, isRecorded) {
  const stretches = sim.rows("metric_instance").filter(({ field }) => field === "assignment_group");
  const groups = sim.rows("sys_user_group");
  const historyOf = (row) => {
    const own = stretches.filter(({ id }) => id === row.sys_id).map(({ field_value }) => field_value);
    if (own.length > 0) return own;
    const held = [row.assignment_group];
    while (held.length <= Number(row.reassignment_count))
      held.unshift(dice.pick(groups.filter(({ sys_id }) => sys_id !== held[0])).sys_id);
    const { definition, table, field } = stretches[0];
    for (const [index, field_value] of isRecorded ? held.entries() : [])
      if (field_value)
        sim.insert("metric_instance", {
          definition,
          table,
          field,
          field_value,
          id: row.sys_id,
          start: stored(instant(row.opened_at) + index * 1000),
        });
    return held;
  };
  return new Map(sim.rows("incident").map((row) => [row.sys_id, historyOf(row)]));
}

export function createWorld(dice, addTasks = undefined) {
  const profile = dice.pick(PROFILES);
  const switches = drawSwitches(dice);
  if (addTasks && dice.chance(0.3)) switches.closedTables = [...(switches.closedTables ?? []), "task"];
  const zone = dice.pick(ZONES);
  const now = DateTime.fromISO(dice.pick(DAYS), { zone }).plus({
    days: dice.pick([0, 0, 1, 1, 3, 8, 20]),
    seconds: dice.below(DAY / 1000),
  });
  // The history ends a while ago, so that some SLAs have since passed their time without being flagged.
  let time = now.toMillis() - dice.pick([0, 20 * MINUTE, 3 * HOUR]);
  const incidentCount = dice.pick([80, 80, 150, 300]);
  const seed = dice.below(1e6);
  const sim = createSimulator({ profile, seed, incidentCount, behaviours: switches, now: () => time });
  time = now.toMillis();
  addAwkwardRows(sim, dice, now);
  const oddities = addOddities(sim, dice);
  const hasWholeHistory = dice.chance(0.9);
  const histories = groupHistories(sim, dice, hasWholeHistory);

  const account = sim.addAccount({ userName: sim.account.username, timeZone: zone });
  const zoneSource = dice.pick(["profile", "profile", "profile", "setting", "nowhere"]);
  if (zoneSource !== "profile") sim.update("sys_user", account.sysId, { time_zone: "" });
  const groups = sim.rows("sys_user_group");
  const scope = dice.chance(0.15) ? dice.some(groups, 3) : undefined;
  const hidden = dice.chance(0.15) ? dice.some(HIDEABLE, 2) : [];
  const settings = {
    TIME_ZONE: zoneSource === "setting" ? zone : undefined,
    GROUPS: scope?.map(({ name }) => name).join(","),
    HIDDEN_FIELDS: hidden.join(",") || undefined,
  };
  const skew = dice.pick([0, 0, 0, 10 * MINUTE, -10 * MINUTE, 26 * HOUR]);
  const clock = { now: () => time + skew, sleep: async () => {} };

  const slas = sim
    .rows("task_sla")
    .map((sla) => ({ ...sla, target: sim.row("contract_sla", sla.sla)?.target }));
  const everyIncident = sim.rows("incident").map((row) => ({
    ...row,
    slas: slas.filter(({ task }) => task === row.sys_id),
    journal: sim.journal(row.sys_id),
    groups: histories.get(row.sys_id),
    isReadable: sim.canRead(row.sys_id),
  }));
  const covers = (groupId) => !scope || scope.some(({ sys_id }) => sys_id === groupId);
  return {
    description: { profile, switches, oddities, now: now.toISO(), zone, zoneSource, skew, settings },
    profile,
    switches: sim.behaviours,
    now,
    zoneSource,
    scope,
    covers,
    hidden,
    hasWholeHistory,
    me: account.sysId,
    myGroups: sim
      .rows("sys_user_grmember")
      .filter(({ user }) => user === account.sysId)
      .map(({ group }) => group),
    groups,
    users: sim.rows("sys_user"),
    items: [...sim.rows("cmdb_ci"), ...sim.rows("cmdb_ci_service")],
    everyIncident,
    tasks: addTasks?.(sim, dice, now, account.sysId),
    incidents: everyIncident.filter((row) => covers(row.assignment_group)),
    /** A new process, which knows nothing of the instance yet. */
    start: () => openDesk({ sim, account, clock, settings }),
  };
}
