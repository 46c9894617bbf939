import { join } from "node:path";
import fc from "fast-check";
import { createSimulator } from "../../src/simulator/index.ts";
import { openDesk, testClock } from "../support/desk.ts";
import { tempFolder } from "../support/files.ts";
import { addIncident, openApprovingDesk, userId } from "./arrange.ts";

const oneOf = (...values) => fc.constantFrom(...values);
const sometimes = (arbitrary, oneIn) =>
  fc.oneof({ arbitrary: fc.constant(undefined), weight: oneIn - 1 }, { arbitrary, weight: 1 });

const level = oneOf("1", "2", "3");
const group = oneOf("network", "serviceDesk", "database");
/** An index into the scenario's incidents, taken modulo their number. */
const place = fc.nat(7);

const incident = fc.record({
  state: oneOf("1", "1", "2", "2", "3", "3", "6", "6", "7", "8"),
  holdReason: oneOf("1", "4"),
  group: oneOf("network", "network", "network", "network", "serviceDesk", "database", undefined),
  isAssigned: fc.boolean(),
  isWatched: fc.boolean(),
  isOwnCall: sometimes(fc.constant(true), 5),
  impact: level,
  urgency: level,
  /** Taken modulo the number of earlier incidents, so that the incidents form trees. */
  under: fc.option(place, { nil: undefined, freq: 4 }),
});

const people = oneOf("+hana.sato", "-tom.becker", "+a@outside.example", "hana.sato", "");
const FIELDS = {
  state: oneOf("1", "2", "3", "6", "7", "8"),
  hold_reason: oneOf("1", "4", "5", "", null),
  impact: level,
  urgency: level,
  priority: oneOf("1", "3", "5"),
  assignment_group: fc.option(group, { nil: "" }),
  assigned_to: oneOf("me", "priya.nair", "wei.zhang", ""),
  caller_id: oneOf("me", "elena.petrova", null),
  cmdb_ci: oneOf("vpn-gw-01", "orders-db-01", ""),
  parent_incident: fc.option(place, { nil: "" }),
  watch_list: people,
  work_notes_list: people,
  category: oneOf("network", "inquiry", null),
  description: oneOf("It began after lunch.", 'Two lines,\nand "quotes".'),
  close_code: oneOf(3, 4),
  close_notes: oneOf("Restarted it", ""),
  comments: fc.constant("We are on it."),
  work_notes: fc.constant("Checked the switch."),
};

/** Names that are listed twice are drawn more often, as more follows from them. */
const fieldSet = (minLength, maxLength, except = []) =>
  fc
    .uniqueArray(
      oneOf(
        ...[...Object.keys(FIELDS), "state", "state", "state", "assigned_to", "assignment_group"].filter(
          (name) => !except.includes(name),
        ),
      ),
      { minLength, maxLength },
    )
    .chain((names) => fc.record(Object.fromEntries(names.map((name) => [name, FIELDS[name]]))));

const call = (tool, given, weight) => ({
  arbitrary: fc.record({ tool: fc.constant(tool), ...given }),
  weight,
});
const target = oneOf(0, 0, 0, 1, 2);

const write = fc.oneof(
  call("update_incident", { target, fields: fieldSet(1, 4), withChildren: fc.boolean() }, 8),
  call("create_incident", { fields: fieldSet(0, 5), isKeyed: fc.boolean() }, 3),
  call("add_incident_comment", { target, field: oneOf("comments", "work_notes") }, 2),
  call(
    "resolve_incident",
    { target, fields: fieldSet(0, 1, ["state", "close_code", "close_notes"]), withChildren: fc.boolean() },
    3,
  ),
  call(
    "link_incidents",
    {
      targets: fc.uniqueArray(place, { minLength: 1, maxLength: 3 }),
      to: oneOf("parent", "parent", "parent", "problem", "change"),
      parent: incident,
      withChildren: fc.boolean(),
    },
    3,
  ),
  call("add_attachment", { target }, 1),
);

const policy = fc.record({
  mode: sometimes(oneOf("notes-only", "notes-only", "read-only"), 20),
  confirm: oneOf("none", "all", "customer-visible"),
  canAsk: oneOf(true, true, true, true, false),
  isScoped: sometimes(fc.constant(true), 6),
  hidden: sometimes(
    oneOf("parent_incident", "state", "assigned_to", "priority", "close_notes", "watch_list", "caller_id"),
    5,
  ),
  writesLeft: sometimes(oneOf(0, 1, 2), 6),
  auditLog: sometimes(oneOf("writable", "writable", "unwritable"), 6),
});

export const scenarios = fc.record({
  profile: oneOf("itil", "custom-pt-br", "locked-down"),
  incidents: fc.array(incident, { minLength: 1, maxLength: 6, size: "max" }),
  write,
  isLossMeant: fc.boolean(),
  policy,
});

const MEMBER_OF = { network: "priya.nair", serviceDesk: "jonas.weber", database: "wei.zhang" };

function store(world, drawn, earlier) {
  const { sim } = world;
  const { state, group, impact, urgency, under } = drawn;
  const parent = under === undefined ? undefined : earlier[under % earlier.length];
  // An instance moves an assigned incident on from New, so none is stored as both.
  const hasAssignee = drawn.isAssigned && group && state !== "1";
  return addIncident(world, {
    state,
    impact,
    urgency,
    hold_reason: state === "3" ? drawn.holdReason : "",
    assignment_group: sim.landmarks.groups[group] ?? "",
    assigned_to: hasAssignee ? userId(sim, MEMBER_OF[group]) : "",
    parent_incident: parent?.sys_id ?? "",
    ...(drawn.isOwnCall && { caller_id: sim.account.sysId }),
    ...(drawn.isWatched && {
      watch_list: `${userId(sim, "tom.becker")},${userId(sim, "kenji.mori")}`,
      work_notes_list: userId(sim, "omar.haddad"),
    }),
  });
}

function argumentsOf(world, write, rows) {
  const { sim } = world;
  const numberAt = (index) => rows[index % rows.length].number;
  const spelled = {
    assignment_group: (key) => sim.row("sys_user_group", sim.landmarks.groups[key]).name,
    parent_incident: numberAt,
    close_code: (index) => sim.profile.closeCodes[index].value,
  };
  const fields = Object.fromEntries(
    Object.entries(write.fields ?? {}).map(([name, value]) => [
      name,
      value !== "" && spelled[name] ? spelled[name](value) : value,
    ]),
  );
  const identifier = numberAt(write.target ?? 0);
  const linkTargets = {
    parent: () => store(world, write.parent, rows).number,
    problem: () => sim.row("problem", sim.landmarks.problem).number,
    change: () => sim.row("change_request", sim.landmarks.outageChange).number,
  };
  switch (write.tool) {
    case "create_incident":
      return { short_description: "No dial tone", fields, ...(write.isKeyed && { idempotency_key: "k" }) };
    case "update_incident":
      return { identifier, fields, include_children: write.withChildren };
    case "add_incident_comment":
      return { identifier, field: write.field, text: "An engineer is on the way." };
    case "resolve_incident":
      return {
        identifier,
        fields,
        code: spelled.close_code(4),
        notes: "Reseated the card",
        include_children: write.withChildren,
      };
    case "link_incidents":
      return {
        identifiers: write.targets.map(numberAt),
        [write.to]: linkTargets[write.to](),
        include_children: write.withChildren,
      };
    default:
      return { identifier, file_name: "trace.txt", text: "timeout at hop 4" };
  }
}

function settingsOf(sim, policy) {
  const { network, serviceDesk } = sim.landmarks.groups;
  const auditPath = { writable: "audit.jsonl", unwritable: "missing/audit.jsonl" }[policy.auditLog];
  return {
    MODE: policy.mode,
    CONFIRM: policy.confirm,
    GROUPS: policy.isScoped && `${network},${serviceDesk}`,
    HIDDEN_FIELDS: policy.hidden,
    MAX_WRITES_PER_HOUR: policy.writesLeft === undefined ? undefined : policy.writesLeft + 1,
    AUDIT_LOG: auditPath && join(tempFolder(), auditPath),
  };
}

/** Builds the scenario's instance and server, and gives the call that is to be judged. */
export async function stage({ profile, incidents, write, isLossMeant, policy }) {
  const clock = testClock();
  const sim = createSimulator({ profile, incidentCount: 0, now: clock.now });
  const world = { sim, clock };
  const rows = [];
  for (const drawn of incidents) rows.push(store(world, drawn, rows));
  const given: Record<string, unknown> = argumentsOf(world, write, rows);
  if (isLossMeant && write.tool !== "create_incident") given.include_closed = true;
  if (isLossMeant && given.identifier && given.fields) given.replace_lists = true;
  const settings = settingsOf(sim, policy);
  const desk = await (policy.canAsk ? openApprovingDesk : openDesk)({ sim, clock, settings });
  if (policy.writesLeft !== undefined && policy.mode !== "read-only") {
    const identifier = addIncident(world).number;
    await desk.call("add_incident_comment", { identifier, field: "work_notes", text: "Uses one write" });
    desk.asked?.splice(0);
  }
  return { desk, settings, given };
}
