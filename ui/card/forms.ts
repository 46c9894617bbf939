// What can be done to an incident or a task from its card.
import type { Values } from "../../src/core/results.ts";
import type { CardForm } from "../edit/menu.tsx";
import { editWords } from "../edit/words.ts";
import type { CardScreen } from "../state/screens.ts";
import { identifierOf, storedIn } from "./actions.ts";

const optional = (...fields: string[]) => fields.map((field) => ({ field }));
const required = (...fields: string[]) => fields.map((field) => ({ field, isRequired: true }));

/** As `group`, a new group also drops an assignee who is not in it. */
const withGroup = ({ assignment_group: group, ...fields }: Values) => ({ group, fields });

/** Refused if the incident has changed since the version that the person saw. */
const updating = (screen: CardScreen, fixed?: Values) => (values: Values) => {
  const expected_version = storedIn(screen.answer.value, "sys_mod_count") || undefined;
  const given = { identifier: identifierOf(screen), ...withGroup({ ...fixed, ...values }), expected_version };
  return [{ tool: "update_incident", given }];
};

export const reassignForm = (screen: CardScreen): CardForm => ({
  name: "reassign",
  needs: "assignment_group",
  inputs: optional("assignment_group", "assigned_to", "work_notes"),
  calls: updating(screen),
});

export function incidentForms(screen: CardScreen): CardForm[] {
  const { value, meta } = screen.answer;
  if (!meta.states || storedIn(value, "active") === "false") return [];
  const { onHold, closed, resolved } = meta.states;
  const state = storedIn(value, "state");
  const states = Object.entries(meta.fields.state?.choices ?? {});
  const others = states.filter(([stored]) => ![state, onHold, closed, ...resolved].includes(stored));
  const comment: CardForm = {
    name: "comment",
    needs: "comments",
    inputs: required("comments"),
    calls: ({ comments: text }) => [
      { tool: "add_incident_comment", given: { identifier: identifierOf(screen), field: "comments", text } },
    ],
  };
  const change: CardForm = {
    name: "state",
    needs: "state",
    inputs: [
      { field: "state", isRequired: true, choices: Object.fromEntries(others) },
      ...optional("comments", "work_notes"),
    ],
    calls: updating(screen),
  };
  if (resolved.includes(state)) return [comment, change];
  const hold: CardForm = {
    name: "hold",
    needs: "state",
    mayBeEmpty: true,
    inputs: optional("hold_reason", "comments"),
    calls: updating(screen, { state: onHold }),
  };
  const resolve: CardForm = {
    name: "resolve",
    needs: "close_notes",
    inputs: required("close_code", "close_notes"),
    calls: updating(screen, { state: resolved[0] ?? "" }),
  };
  return [comment, reassignForm(screen), hold, resolve, change];
}

export function taskForms(screen: CardScreen): CardForm[] {
  const { value, meta } = screen.answer;
  const call = (given: object) => [
    { tool: "update_task", given: { identifier: identifierOf(screen), ...given } },
  ];
  const decision = (name: "approve" | "reject", approval: string): CardForm => ({
    name,
    needs: "approval",
    mayBeEmpty: true,
    inputs: [{ field: "comments", title: editWords().reason, isRequired: name === "reject" }],
    calls: ({ comments: comment }) => call({ approval, comment }),
  });
  const update: CardForm = {
    name: "update",
    needs: "work_notes",
    inputs: optional("state", "assignment_group", "assigned_to", "work_notes", "close_notes"),
    calls: (values) => call(withGroup(values)),
  };
  const awaitsMe = value._approvals?.some(
    ({ approver, state, of }) => state === "requested" && !of && approver === meta.me?.name,
  );
  return [
    ...(awaitsMe ? [decision("approve", "approved"), decision("reject", "rejected")] : []),
    ...(storedIn(value, "active") === "false" ? [] : [update]),
  ];
}
