import { unique } from "../../../core/words.ts";
import { allOf, where } from "../../../servicenow/query/query.ts";
import { IS_ME } from "../../../servicenow/query/scripts.ts";
import { asText, isObject } from "../../../servicenow/row.ts";
import { SPANS, spanParams, spansIn } from "../../directory/shifts.ts";
import { hasCapability, opensEndpoint } from "./access.ts";
import { couldNotTell, fails, failsIfRefused, HOLDS, holdsIf, type Outcome, type Probes } from "./probe.ts";
import { NO_SAMPLE } from "./terms.ts";

const GROUPS_ASKED = 10;
const ON_CALL_PEOPLE = ["userId", "userIds", "escalationGroups"];

function judgeShifts(result: unknown, groups: string[]): Outcome {
  if (!Array.isArray(result) || !result.every(isObject)) return fails("the answer is no list of shifts");
  if (result.length === 0) return couldNotTell("nobody is on call for the sampled groups");
  if (!result.every(({ group }) => groups.includes(asText(group))))
    return fails("a shift names no group that was asked for");
  if (result.some(({ order }) => Number.isNaN(Number.parseFloat(asText(order)))))
    return fails("a shift has no order");
  return holdsIf(
    result.some((shift) => ON_CALL_PEOPLE.some((key) => asText(shift[key]))),
    "no shift names anyone",
  );
}

export const PEOPLE_PROBES: Probes = {
  user_script: {
    assumption: "`sys_user` takes `sys_id=javascript:gs.getUserID()`",
    run: ({ reader }) =>
      failsIfRefused(
        reader.lookups
          .people("sys_user", { query: allOf(IS_ME), fields: [], limit: 2 })
          .then(({ rows, total }) =>
            holdsIf(rows.length === 1 && (total ?? 1) === 1, "it does not match exactly one user"),
          ),
      ),
  },
  current_user: {
    assumption: "`/api/now/ui/user/current_user` answers",
    run: opensEndpoint("/api/now/ui/user/current_user"),
  },
  memberships: {
    assumption: "The account may read `sys_user_grmember`",
    run: hasCapability("memberships"),
  },
  inactive_users_hidden: {
    assumption: "Inactive users are hidden from the account",
    async run(context) {
      const { lookups, policy } = context.reader;
      policy.assertVisible("active");
      const query = allOf(where("active", "=", "false"));
      const { rows } = await lookups.people("sys_user", { query, fields: ["active"], limit: 1 });
      if (rows[0]?.values.active === "false") return fails("an inactive user can be read");
      if (rows.length > 0) return couldNotTell("the term on active is ignored");
      // Finding none proves it only if there is one, and a dot-walk still reaches a hidden user.
      const isOneKnown = (await context.incidents()).some(({ values }) =>
        [values["caller_id.active"], values["assigned_to.active"]].includes("false"),
      );
      return isOneKnown ? HOLDS : couldNotTell("no sampled incident names an inactive user");
    },
  },
  on_call: {
    assumption:
      "`/api/now/on_call_rota/whoisoncall` takes `group_ids`, and gives `group`, `order` and the people",
    async run(context) {
      const ids = (await context.incidents()).flatMap(({ values }) => values.assignment_group || []);
      const groups = unique(ids).slice(0, GROUPS_ASKED);
      if (groups.length === 0) return NO_SAMPLE;
      return failsIfRefused(
        context.reader.lookups
          .endpoint("/api/now/on_call_rota/whoisoncall", { group_ids: groups.join(",") })
          .then((result) => judgeShifts(result, groups)),
      );
    },
  },
  shifts: {
    assumption: "`/api/now/on_call_rota/spans` gives `spans`, with `user_id`, `start` and `end`",
    async run(context) {
      const { lookups, metadata } = context.reader;
      const group = (await context.incidents()).find(({ values }) => values.assignment_group)?.values
        .assignment_group;
      if (!group) return NO_SAMPLE;
      return failsIfRefused(
        lookups.endpoint(SPANS, spanParams(group, metadata.now())).then((result) => {
          try {
            return spansIn(result).length > 0 ? HOLDS : couldNotTell("the sampled group has no shifts");
          } catch {
            return fails("the answer is no list of people and times");
          }
        }),
      );
    },
  },
};
