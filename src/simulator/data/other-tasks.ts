import { insertRow } from "../database/insert.ts";
import { appendJournal } from "../database/journal.ts";
import { type Bilingual, translate } from "../profiles.ts";
import { HR_CASE } from "../schema/related-tables.ts";
import type { Row } from "../table.ts";
import { DAY, HOUR, MINUTE, toStored } from "../time.ts";
import { CALLER, COLLEAGUE, DEFAULT_USER, type GroupKey } from "./company.ts";
import type { Note, Stage } from "./story.ts";

interface Task {
  age: number;
  title: Bilingual;
  group?: GroupKey;
  assignee?: string;
  notes?: Note[];
  fields?: Row;
}

const UNDER_WAY = { state: "2" };
const DONE = { state: "3", active: "false" };

function addTask({ instance, company, now }: Stage, table: string, task: Task): string {
  const { age, title, group, assignee = "", notes = [], fields } = task;
  const { sys_id = "" } = insertRow(instance, table, {
    short_description: translate(instance.profile, title),
    assignment_group: group ? company.group(group) : "",
    assigned_to: company.user(assignee),
    opened_at: toStored(now - age),
    sys_updated_on: toStored(now - (notes.at(-1)?.[0] ?? age)),
    sys_mod_count: String(notes.length),
    ...(fields?.active === "false" && { closed_at: toStored(now - age) }),
    ...fields,
  });
  for (const [ago, field, userName, text] of notes) {
    const entry = { field, userName, text: translate(instance.profile, text), time: toStored(now - ago) };
    appendJournal(instance, sys_id, entry, table);
  }
  return sys_id;
}

/** A laptop that has been ordered, and that waits for the default user to set it up. */
function addRequest(stage: Stage) {
  const { instance, company, now } = stage;
  const laptop: Bilingual = ["Standard laptop", "Notebook padrão"];
  const item = insertRow(instance, "sc_cat_item", { name: translate(instance.profile, laptop) });
  const ordered = {
    requested_for: company.user(CALLER),
    opened_by: company.user(CALLER),
    approval: "approved",
  };
  const age = 4 * DAY;
  const request = addTask(stage, "sc_request", { age, title: laptop, fields: ordered });
  const requestedItem = addTask(stage, "sc_req_item", {
    age,
    title: laptop,
    group: "workplace",
    assignee: "noah.fischer",
    notes: [
      [2 * DAY, "comments", CALLER, ["Will it be here before my trip?", "Chega antes da minha viagem?"]],
      [
        5 * HOUR,
        "comments",
        "noah.fischer",
        ["The laptop has arrived and is being set up.", "O notebook chegou e está sendo configurado."],
      ],
    ],
    fields: {
      ...ordered,
      ...UNDER_WAY,
      request,
      cat_item: item.sys_id ?? "",
      stage: "fulfillment",
      due_date: toStored(now + 2 * DAY),
    },
  });
  const under = { request, request_item: requestedItem };
  addTask(stage, "sc_task", {
    age,
    title: ["Order from the supplier", "Comprar do fornecedor"],
    group: "workplace",
    assignee: "amira.khalil",
    fields: { ...under, ...DONE, state: instance.profile.catalogTaskEnds[0] },
  });
  const catalogTask = addTask(stage, "sc_task", {
    age: 5 * HOUR,
    title: ["Install the standard image", "Instalar a imagem padrão"],
    group: "serviceDesk",
    assignee: DEFAULT_USER,
    fields: { ...under, ...UNDER_WAY },
  });
  return { request, requestedItem, catalogTask };
}

/** A licence that one manager has approved, and that waits for the default user's approval. */
export function addPendingApproval(stage: Stage) {
  const { instance, company, now } = stage;
  const title: Bilingual = ["Design software licence", "Licença de software de design"];
  const ordered = {
    requested_for: company.user("elena.petrova"),
    opened_by: company.user(COLLEAGUE),
    approval: "requested",
  };
  const request = addTask(stage, "sc_request", {
    age: DAY,
    title,
    fields: { ...ordered, approval: "approved" },
  });
  const item = insertRow(instance, "sc_cat_item", { name: translate(instance.profile, title) });
  const itemToApprove = addTask(stage, "sc_req_item", {
    age: DAY,
    title,
    group: "serviceDesk",
    fields: { ...ordered, request, cat_item: item.sys_id ?? "", stage: "waiting_for_approval" },
  });
  for (const [approver, state] of [
    ["hana.sato", "approved"],
    [DEFAULT_USER, "requested"],
  ] as const)
    insertRow(instance, "sysapproval_approver", {
      approver: company.user(approver),
      sysapproval: itemToApprove,
      state,
      sys_created_on: toStored(now - DAY),
    });
  return { itemToApprove };
}

export function addOtherTasks(stage: Stage, outage: string) {
  const { company, now } = stage;
  addTask(stage, "incident_task", {
    age: 75 * MINUTE,
    title: ["Rule out the edge firewall", "Descartar o firewall de borda"],
    group: "networkSecurity",
    assignee: "hana.sato",
    fields: { incident: outage, ...DONE },
  });
  return {
    ...addRequest(stage),
    incidentTask: addTask(stage, "incident_task", {
      age: 30 * MINUTE,
      title: ["Test remote sign-in after the rollback", "Testar o acesso remoto após a reversão"],
      group: "network",
      assignee: DEFAULT_USER,
      fields: { incident: outage },
    }),
    upcomingChange: addTask(stage, "change_request", {
      age: 3 * DAY,
      title: ["Replace the second power supply", "Trocar a segunda fonte de energia"],
      group: "network",
      assignee: COLLEAGUE,
      fields: {
        ...company.item("vpn-gw-01"),
        state: "-2",
        start_date: toStored(now + 3 * DAY),
        end_date: toStored(now + 3 * DAY + HOUR),
      },
    }),
    hrCase: addTask(stage, HR_CASE, {
      age: 6 * DAY,
      title: ["Salary review", "Revisão salarial"],
      assignee: DEFAULT_USER,
      fields: { subject_person: company.user(CALLER) },
    }),
  };
}
