import { Failure, isRefusal, orFailure } from "../core/failure.ts";
import type { Api } from "../servicenow/api.ts";
import { allOf } from "../servicenow/query/query.ts";
import { IS_ME } from "../servicenow/query/scripts.ts";
import { asText, isObject } from "../servicenow/row.ts";

export interface Me {
  id: string;
  userName: string;
  name: string;
  /** Often empty, meaning the instance's default, which `itil` cannot read. */
  timeZone: string;
}

const FIELDS = ["user_name", "name", "time_zone"];

export const describeMe = ({ name, userName }: Me) => `${name} (${userName})`;

/** Undefined when the instance will not say. */
export async function loadMe(api: Api): Promise<Me | undefined> {
  const page = await orFailure(api.list("sys_user", { query: allOf(IS_ME), fields: FIELDS, limit: 2 }));
  if (page instanceof Failure) {
    if (page.code === "unauthorized" || !isRefusal(page)) throw page;
  } else {
    // If the term was dropped, any user may come first: only a single match counts.
    const [row, other] = page.rows;
    if (row?.values.user_name && !other && (page.total ?? 1) === 1) {
      const { user_name: userName, name = userName, time_zone: timeZone = "" } = row.values;
      return { id: row.id, userName, name, timeZone };
    }
  }
  const answer = await orFailure(api.request({ path: "/api/now/ui/user/current_user" }));
  if (answer instanceof Failure) {
    if (isRefusal(answer)) return undefined;
    throw answer;
  }
  const user = answer.result;
  if (!isObject(user) || !user.user_sys_id) return undefined;
  const id = asText(user.user_sys_id);
  const row = await orFailure(api.get("sys_user", id, FIELDS));
  const timeZone = row instanceof Failure ? "" : (row.values.time_zone ?? "");
  return { id, userName: asText(user.user_name), name: asText(user.user_display_name), timeZone };
}
