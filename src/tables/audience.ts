import { INTERNAL_FIELDS, USER_LISTS } from "../instance/stock.ts";
import type { Policy } from "../policy/policy.ts";
import { unredacted } from "../policy/redaction.ts";
import { asText, type Row, shown } from "../servicenow/row.ts";
import type { Planned } from "./planned.ts";
import { itemsOf, plannedValue } from "./planned.ts";

export interface Audience {
  description: string;
  /** Only staff who could see the incident anyway will see this, and nobody is added to a list. */
  isInternal: boolean;
}

export const SEEN_BY_CALLER: Audience = { description: "staff and the caller", isInternal: false };

/** A stock instance mails each entry of a journal to everyone on its list. */
const MAILING_LISTS = [
  { journal: "comments", list: "watch_list", title: "watch list" },
  { journal: "work_notes", list: "work_notes_list", title: "work notes list" },
];

const holdsPeople = ({ field }: Planned) =>
  USER_LISTS.includes(field.name) || (field.kind === "list" && field.target === "sys_user");

function addsRecipient(planned: Planned, before: Row): boolean {
  const held = itemsOf(before.values[planned.field.name]?.toLowerCase() ?? "");
  return (
    holdsPeople(planned) && itemsOf(asText(planned.value).toLowerCase()).some((item) => !held.includes(item))
  );
}

/** Whether a work note on this incident is mailed to an outside address, or to its caller. */
function leaksWorkNotes(row: Row, plan: Planned[] = []): boolean {
  const resulting = (name: string) => plannedValue(plan, name) ?? unredacted(row).values[name] ?? "";
  return itemsOf(resulting("work_notes_list")).some(
    (item) => item.includes("@") || item.toLowerCase() === resulting("caller_id").toLowerCase(),
  );
}

/** Who sees a write. `children` get its notes, and with `movesChildren` its state too. */
export function audienceOf(
  policy: Policy,
  plan: Planned[],
  before: Row,
  children: Row[] = [],
  movesChildren = false,
): Audience {
  const names = plan.map(({ field }) => field.name);
  const hasWorkNote = names.includes("work_notes");
  const members = MAILING_LISTS.flatMap(({ journal, list, title }) => {
    const planned = plan.find(({ field }) => field.name === list);
    const people = planned ? (planned.label ?? asText(planned.value)) : shown(before, list);
    return people && (planned || names.includes(journal))
      ? [`on the ${title}: ${JSON.stringify(people)}`]
      : [];
  });
  const leaksHere = hasWorkNote && leaksWorkNotes(before, plan);
  const leakingChildren = hasWorkNote ? children.filter((child) => leaksWorkNotes(child)) : [];
  const mayNameLists = !policy.hides("work_notes_list") && !policy.hides("parent_incident");
  const others = mayNameLists
    ? leakingChildren.map(
        (child) =>
          `on the work notes list of ${child.values.number}: ${JSON.stringify(shown(child, "work_notes_list"))}`,
      )
    : leakingChildren.length > 0 || (leaksHere && policy.hides("work_notes_list"))
      ? ["others who are mailed work notes"]
      : [];
  const showsFields = movesChildren || !names.every((name) => INTERNAL_FIELDS.has(name));
  const listed = [...members, ...others];
  let main = listed.length > 0 ? "staff" : "staff only";
  if (showsFields)
    main = `staff; the caller may see the fields${hasWorkNote && !leaksHere ? ", but not the work note" : ""}`;
  if (names.includes("comments")) main = "the caller and the watch list";
  return {
    description: [main, ...listed].join("; "),
    isInternal:
      !showsFields &&
      !leaksHere &&
      leakingChildren.length === 0 &&
      !plan.some((planned) => addsRecipient(planned, before)),
  };
}
