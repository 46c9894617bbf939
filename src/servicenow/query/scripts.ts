import { type Condition, SCRIPT } from "./query.ts";

const UNIT = "(?:Minute|Hour|Day|Week|Month|Quarter|Year)s?";
const BOUNDARY = `(?:Today|Yesterday|Tomorrow|OneYearAgo|(?:This|Last|Next|Current)(?:\\d{1,3}|Two)?(?:Fiscal)?${UNIT})`;
const WORD = `['"][\\w :-]{1,40}['"]`;
const WORDS = `${WORD}(?: ?, ?${WORD}){0,2}`;

/** The calls that ServiceNow's own filter builder writes. Their arguments are literals only. */
const HELPER = new RegExp(
  `^javascript: ?(?:${[
    `gs\\.(?:beginningOf|endOf)${BOUNDARY}\\(\\)`,
    `gs\\.(?:beginningOf|endOf)(?:(?:This|Last|Next)SchedulePeriod\\(|SchedulePeriodsAgo\\(-?\\d{1,3} ?, ?)${WORDS}\\)`,
    "gs\\.(?:minutes|hours|days|months|quarters|years)Ago(?:Start|End|Local)?\\(-?\\d{1,6}\\)",
    `gs\\.(?:dateGenerate|datePart|getDurationDate)\\(${WORDS}\\)`,
    "gs\\.(?:now|nowDateTime|nowNoTZ|yesterday|lastWeek|getUserID|getUserName|getUserDisplayName|user_id|userID)\\(\\)",
    "gs\\.getUser\\(\\)\\.get(?:ID|Name|MyGroups|CompanyID|DepartmentID|Location|ManagerID|Email)\\(\\)",
    "getMy(?:Groups|Assignments|Approvals)\\(\\)",
  ].join("|")});?$`,
);

export const isHelper = (text: string) => HELPER.test(text.trim());

/** The first script in a value that is not a known helper. Only these operators cut their value at `@`. */
export function foreignScript({ operator, value }: Condition): string | undefined {
  const parts = ["ON", "NOTON", "BETWEEN", "DATEPART"].includes(operator) ? value.split("@") : [value];
  return parts.find((part) => SCRIPT.test(part) && !isHelper(part));
}

export const IS_MY_GROUP: Condition = {
  kind: "condition",
  field: "sys_id",
  operator: "=",
  value: "javascript:gs.getUser().getMyGroups()",
};

export const IS_ME: Condition = {
  kind: "condition",
  field: "sys_id",
  operator: "=",
  value: "javascript:gs.getUserID()",
};
