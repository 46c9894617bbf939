import { displayReference } from "../display.ts";
import type { OnCallStep } from "../instance.ts";
import { tableOf } from "../instance.ts";
import { select } from "../query/compile.ts";
import { DAY, fromStored, toStored } from "../time.ts";
import { type Answer, type Call, listParam, result } from "./call.ts";

/** Under a custom escalation `userId` is empty. Rotas, rosters and devices are not modelled, so their keys are too. */
function describeStep(group: string, step: OnCallStep, position: number) {
  const isCustom = typeof step !== "string";
  return {
    memberId: "",
    memberIds: [],
    userId: isCustom ? "" : step,
    userIds: isCustom ? step.userIds : [],
    roster: "",
    rota: "",
    group,
    escalationGroups: isCustom ? (step.escalationGroups ?? []) : [],
    deviceId: "",
    deviceIds: [],
    isDevice: false,
    order: position + 1,
    isOverride: false,
    rotationScheduleId: "",
    memberScheduleId: "",
  };
}

export function whoIsOnCall(call: Call): Answer {
  return result(
    listParam(call, "group_ids").flatMap((group) =>
      (call.instance.onCall.get(group) ?? []).map((step, position) => describeStep(group, step, position)),
    ),
  );
}

/** Each roster passes to the group's next member every seven days from today. A span is one day, and ends at 23:59:59. */
export function onCallSpans(call: Call): Answer {
  const { instance, params } = call;
  const dayOf = (date = "") => fromStored(`${date} 00:00:00`) / DAY;
  const [from, to, today] = [dayOf(params.from), dayOf(params.to), Math.floor(instance.now() / DAY)];
  const days = Array.from({ length: Math.min(to - from + 1, 366) }, (_, index) => from + index);
  const spans = listParam(call, "group_ids").flatMap((group) => {
    const members = select(call, tableOf(instance, "sys_user_grmember"), `group=${group}`).rows.map(
      ({ user }) => user,
    );
    return (instance.onCall.get(group) ?? []).flatMap((step, roster) =>
      typeof step !== "string"
        ? []
        : days.map((day) => {
            const turn = members.indexOf(step) + Math.floor((day - today) / 7);
            const user_id = members.includes(step) ? members.at(turn % members.length) : step;
            return {
              start: toStored(day * DAY),
              end: toStored((day + 1) * DAY - 1000),
              user_id,
              rota_id: group,
              roster_id: `${group}-${roster}`,
              title: displayReference(instance, "sys_user", user_id ?? ""),
            };
          }),
    );
  });
  return result({ spans });
}
