import type { Reason } from "../core/codes.ts";
import { unique } from "../core/words.ts";
import type { Named } from "../instance/references.ts";
import { INTERNAL_FIELDS, USER_LISTS } from "../instance/stock.ts";
import type { Policy } from "../policy/policy.ts";
import { unredacted } from "../policy/redaction.ts";
import { asText, type Row, shown } from "../servicenow/row.ts";
import type { Planned } from "./planned.ts";
import { isNote, itemsOf, listEntries, plannedValue } from "./planned.ts";

/** A user whom a write puts on a mailing list. */
export interface Subscriber extends Named {
  list: string;
}

export interface Audience {
  description: string;
  /** The same for a view, where it depends on the write. */
  readers?: Reason[];
  /** Only staff who could see the incident anyway will see this, and nobody is added to a list. */
  isInternal: boolean;
  /** The free text that people outside the desk may see. */
  texts?: string[];
  /** The addresses of no active user that are added to a list. */
  outsiders?: string[];
  /** The users who are. */
  subscribers?: Subscriber[];
  /** The sys_ids of the callers who may see it, and the name of this record's. */
  callers?: string[];
  callerName?: string;
}

export const SEEN_BY_CALLER: Audience = { description: "staff and the caller", isInternal: false };

/** A stock instance mails each entry of a journal to everyone on its list. */
const MAILING_LISTS = [
  { journal: "comments", list: "watch_list", title: "watch list" },
  { journal: "work_notes", list: "work_notes_list", title: "work notes list" },
];

/** A request has no caller, and the person whom it is for takes that place. */
const callerColumn = (row: Row) => {
  const { values } = unredacted(row);
  return "requested_for" in values && !("caller_id" in values) ? "requested_for" : "caller_id";
};
export const callerOf = (row: Row) => unredacted(row).values[callerColumn(row)] ?? "";

const holdsPeople = ({ field }: Planned) =>
  USER_LISTS.includes(field.name) || (field.kind === "list" && field.target === "sys_user");

function addedRecipients(planned: Planned, before: Row): string[] {
  const held = itemsOf(before.values[planned.field.name]?.toLowerCase() ?? "");
  const items = holdsPeople(planned) ? itemsOf(asText(planned.value).toLowerCase()) : [];
  return items.filter((item) => !held.includes(item));
}

function subscribersOf(planned: Planned, before: Row): Subscriber[] {
  const { name: list } = planned.field;
  if (!MAILING_LISTS.some((mailing) => mailing.list === list)) return [];
  const added = addedRecipients(planned, before).filter((item) => !item.includes("@"));
  const after = {
    id: "",
    values: { [list]: asText(planned.value).toLowerCase() },
    labels: { [list]: planned.label ?? "" },
  };
  return listEntries(after, list).flatMap((user) => (added.includes(user.id) ? [{ ...user, list }] : []));
}

const isFreeText = ({ field, value }: Planned) =>
  ["text", "journal", "unknown"].includes(field.kind) && !field.choices && /\p{L}/u.test(asText(value));

/** Whether a work note on this incident is mailed to an outside address, or to its caller. */
function leaksWorkNotes(row: Row, plan: Planned[] = []): boolean {
  const resulting = (name: string) => plannedValue(plan, name) ?? unredacted(row).values[name] ?? "";
  return itemsOf(resulting("work_notes_list")).some(
    (item) => item.includes("@") || item.toLowerCase() === resulting(callerColumn(row)).toLowerCase(),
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
  const mailed = MAILING_LISTS.flatMap(({ journal, list, title }) => {
    const planned = plan.find(({ field }) => field.name === list);
    const people = planned ? (planned.label ?? asText(planned.value)) : shown(before, list);
    return people && (planned || names.includes(journal)) ? [{ title, people }] : [];
  });
  const members = mailed.map(({ title, people }) => `on the ${title}: ${JSON.stringify(people)}`);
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
  const added = plan.flatMap((planned) => addedRecipients(planned, before));
  const isMailedOut = leaksHere || leakingChildren.length > 0;
  const outward = plan.filter(
    (planned) =>
      isFreeText(planned) && (!INTERNAL_FIELDS.has(planned.field.name) || (isMailedOut && isNote(planned))),
  );
  const newCaller = plan.find(({ field }) => field.name === callerColumn(before));
  const isPassedOn = movesChildren || outward.some(isNote);
  return {
    texts: outward.map(({ value }) => asText(value)),
    outsiders: added.filter((item) => item.includes("@")),
    subscribers: plan.flatMap((planned) => subscribersOf(planned, before)),
    callers: unique([
      newCaller ? asText(newCaller.value) : callerOf(before),
      ...(isPassedOn ? children.map(callerOf) : []),
    ]),
    callerName: newCaller ? newCaller.label : shown(before, callerColumn(before)),
    description: [main, ...listed].join("; "),
    readers: [
      {
        code: names.includes("comments")
          ? "seen_by_caller"
          : showsFields
            ? "fields_seen_by_caller"
            : "seen_by_staff",
      },
      ...mailed.map(({ people }): Reason => ({ code: "mailed_to", text: people })),
      ...(others.length > 0 ? [{ code: "mailed_to" } as const] : []),
    ],
    isInternal: !showsFields && !isMailedOut && added.length === 0,
  };
}
