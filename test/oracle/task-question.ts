// Questions for list_tasks, with the tasks that they are asked of. What each state means is written out here.
import { PROFILES } from "../../src/simulator/profiles.ts";
import { createTables } from "../../src/simulator/schema/tables.ts";
import { stored } from "../support/desk.ts";
import { drawPeriod } from "./periods.ts";
import { FILTERS } from "./vocabulary.ts";

import { DAY, HOUR, instant } from "./world.ts";

const WORDS = {
  incident: "incidents",
  problem: "problem",
  change_request: "changes",
  incident_task: "incident task",
  sc_request: "REQ",
  sc_req_item: "requested items",
  sc_task: "catalog task",
};
const KINDS = Object.keys(WORDS);
const ORDERS = ["sc_request", "sc_req_item", "sc_task"];
const TITLE_WORDS = ["zebrafish", "quokka", "narwhal"];

function statesOf({ catalogTaskEnds, isCustomised }, kind) {
  if (kind === "problem") return { open: ["101", "103"], resolved: ["106"], ended: ["107"] };
  if (kind === "change_request") return { open: ["-5", "-2", "-1", "0"], ended: ["3", "4"] };
  const waiting = kind === "sc_task" && isCustomised ? ["3"] : [];
  return {
    open: ["-5", "1", "2", ...waiting],
    ended: kind === "sc_task" ? catalogTaskEnds : ["3", "4", "7"],
  };
}

/** Adds tasks of every class, some of classes that may not be read, and approvals. Gives those that may be listed. */
export function addTasks(sim, dice, now, me) {
  const people = [me, ...dice.some(sim.rows("sys_user"), 3).map(({ sys_id }) => sys_id)];
  const groups = sim.rows("sys_user_group").map(({ sys_id }) => sys_id);
  const time = (days) => now.startOf("hour").toMillis() - dice.below(days * 24) * HOUR;
  for (let index = 0; index < 120; index++) {
    const kind = dice.pick([...KINDS.slice(1), "sc_task", "sn_hr_core_case"]);
    const { open, resolved = [], ended } = statesOf(PROFILES[sim.profile.name], kind);
    const state = dice.pick([...open, ...resolved, ...ended]);
    const start = time(30) + 10 * DAY;
    const { sys_id } = sim.insert(kind, {
      state,
      active: String(!ended.includes(state)),
      short_description: dice.pick(TITLE_WORDS),
      priority: String(1 + dice.below(5)),
      assigned_to: dice.pick([...people, ""]),
      assignment_group: dice.pick([...groups, ""]),
      opened_at: stored(time(45)),
      closed_at: ended.includes(state) || dice.chance(0.1) ? stored(time(20)) : "",
      ...(dice.chance(0.05) && { sys_class_name: "u_legal_task" }),
      ...(kind === "sc_request" && { requested_for: dice.pick(people) }),
      ...(kind === "sc_req_item" && {
        requested_for: dice.pick([...people, ""]),
        request: dice.pick(sim.rows("sc_request")).sys_id,
      }),
      ...(kind === "sc_task" && { request_item: dice.pick(sim.rows("sc_req_item")).sys_id }),
      ...(kind === "change_request" && {
        start_date: stored(start),
        end_date: stored(start + (1 + dice.below(72)) * HOUR),
      }),
    });
    if (dice.chance(0.25))
      sim.insert("sysapproval_approver", {
        sysapproval: sys_id,
        approver: dice.pick([me, ...people]),
        state: dice.pick(["requested", "requested", "approved"]),
      });
  }
  const tables = createTables(PROFILES[sim.profile.name]);
  const personOf = (item) => item?.requested_for || sim.row("sc_request", item?.request ?? "")?.requested_for;
  const approvals = sim
    .rows("sysapproval_approver")
    .filter(({ approver, state }) => approver === me && state === "requested");
  const ofKind = (kind) => (row) => ({
    ...row,
    kind,
    label: tables
      .get(kind)
      .columns.get("state")
      .choices.find(({ value }) => value === row.state)?.label,
    isOpen:
      kind === "incident"
        ? row.active === "true" && row.state !== "6"
        : statesOf(PROFILES[sim.profile.name], kind).open.includes(row.state),
    isFulfilled: row.state === statesOf(PROFILES[sim.profile.name], kind).ended[0],
    isFor: personOf(kind === "sc_task" ? sim.row("sc_req_item", row.request_item) : row),
    awaitsMe: row.active === "true" && approvals.some(({ sysapproval }) => sysapproval === row.sys_id),
    isReadable: kind === "incident" ? sim.canRead(row.sys_id) : true,
  });
  return KINDS.flatMap((kind) =>
    sim
      .rows(kind)
      .filter((row) => row.sys_class_name === kind)
      .map(ofKind(kind)),
  );
}

function drawTaskFilters(dice, world) {
  const [given, tests, uses] = [{}, [], world.scope ? ["assignment_group"] : []];
  const add = (more, test, ...used) => {
    Object.assign(given, more);
    tests.push(test);
    uses.push(...used);
  };
  const theme = dice.pick(["all", "all", "some", "some", "orders", "approvals", "changes"]);
  const kinds = { some: dice.some(KINDS, 3), orders: ORDERS, changes: ["change_request"] }[theme] ?? KINDS;
  const ofKinds = ({ kind }) => kinds.includes(kind);
  if (theme === "some" || theme === "changes")
    add({ kind: kinds.map((kind) => dice.pick([kind, WORDS[kind]])) }, ofKinds);
  if (theme === "approvals")
    add({ kind: ["approval"] }, ({ awaitsMe }) => awaitsMe, "sysapproval_approver", "state", "active");
  if (theme === "orders" && !world.scope) {
    const person = dice.pick(world.tasks.filter(({ isFor }) => isFor)).isFor;
    add({ requested_for: person }, (row) => ofKinds(row) && row.isFor === person);
  }
  if (dice.chance(0.6)) {
    const isOfOrders = Boolean(given.requested_for);
    const word = dice.pick(isOfOrders ? ["open", "fulfilled", "closed"] : ["open"]);
    const test = {
      open: (row) => row.isOpen,
      fulfilled: (row) => row.isFulfilled,
      closed: (row) => row.active === "false",
    };
    add({ state: [word] }, test[word], "state", "active", ...(word === "fulfilled" ? ["a label"] : []));
  }
  for (const name of ["assigned_to", "group"].filter(() => theme !== "approvals" && dice.chance(0.3))) {
    const { value, test, uses } = FILTERS[name](dice, world);
    add({ [name]: value }, test, ...uses);
  }
  if (dice.chance(0.15)) {
    const text = dice.pick(TITLE_WORDS);
    add({ text }, (row) => row.short_description === text, "text", "short_description");
  }
  if (dice.chance(0.15))
    add({ query: "priority=1^NQpriority=4" }, (row) => ["1", "4"].includes(row.priority), "priority");
  if (theme === "changes") {
    const from = world.now.startOf("day").plus({ days: dice.below(20) - 10 });
    const to = from.plus({ days: 2 }).startOf("day");
    const days = { since: from.toISODate(), until: from.plus({ days: 1 }).toISODate() };
    add(
      days,
      (row) => instant(row.start_date) < to && instant(row.end_date) > from,
      "start_date",
      "end_date",
      "a period",
      "opened_at",
    );
  } else if (dice.chance(0.4)) {
    const { given: period, from = -Infinity, to = Infinity } = drawPeriod(dice, world.now);
    const date_field = dice.pick(["opened", "closed"]);
    const field = `${date_field}_at`;
    const stands = (row) => date_field === "opened" || row.active === "false";
    add(
      { ...period, date_field },
      (row) => stands(row) && instant(row[field]) >= from && instant(row[field]) < to,
      field,
      "active",
      "a period",
    );
  }
  return {
    given,
    uses,
    rows: world.tasks.filter((row) => world.covers(row.assignment_group) && tests.every((test) => test(row))),
  };
}

export function taskQuestion(dice, world) {
  const { given, uses, rows } = drawTaskFilters(dice, world);
  const readable = rows.filter(({ isReadable }) => isReadable);
  const total = (stated) => ({
    figure: "total",
    stated,
    isOptional: true,
    truth: rows.length,
    truthOfReadable: readable.length,
  });
  const joined = (items) => items.toSorted().join();
  if (dice.chance(0.3)) {
    const field = dice.pick(["kind", "state", "priority", "assignment_group"]);
    const keyOf = (row) => (field === "state" ? row.label : row[field]);
    return {
      tool: "list_tasks",
      given: { ...given, group_by: [field] },
      uses: [...uses, field],
      async claims(ask) {
        const { groups, total: stated, warnings } = await ask();
        const counted = groups.flatMap(({ values, labels, count }) =>
          Array(count).fill((field === "state" ? labels : values)[field]),
        );
        const claims = [
          total(stated),
          { figure: "groups", stated: joined(counted), truth: joined(readable.map(keyOf)) },
        ];
        return claims.map((claim) => ({ ...claim, uses, warnings }));
      },
    };
  }
  const sort = dice.pick(["", "-"]) + dice.pick(["opened_at", "number", "priority"]);
  const field = sort.replace("-", "");
  const limit = Math.min(100, Math.max(dice.pick([3, 20]), Math.ceil(rows.length / 4)));
  return {
    tool: "list_tasks",
    given: { ...given, sort, limit },
    uses: [...uses, field],
    async claims(ask) {
      const pages = [await ask()];
      while (pages.at(-1).next_cursor && pages.length < 50)
        pages.push(await ask({ cursor: pages.at(-1).next_cursor }));
      const all = pages.flatMap(({ records }) => records);
      const keys = (sort === field ? all : all.toReversed()).map((record) => record[field]);
      return [
        ...pages.map((page) => total(page.total)),
        {
          figure: "rows",
          stated: joined(all.map(({ number, kind, _labels }) => `${number} ${kind} ${_labels.state}`)),
          truth: joined(readable.map(({ number, kind, label }) => `${number} ${kind} ${label}`)),
        },
        { figure: "order", stated: keys.join(), truth: joined(keys) },
      ].map((claim) => ({ ...claim, uses, warnings: pages.flatMap((page) => page.warnings) }));
    },
  };
}
