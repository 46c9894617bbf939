// The `kind` argument: tables, number prefixes, and what people call them.
import { invalid } from "../../core/failure.ts";
import { fold, quoted, unique } from "../../core/words.ts";
import type { Policy } from "../../policy/policy.ts";
import { kindOf, TASK_KINDS } from "../../records/kinds.ts";
import { INCIDENT } from "../../records/spec.ts";

const WORDS: [RegExp, string[]][] = [
  [/^(incidente?|inc)$/, ["incident"]],
  [/^((service )?catalog(ue)? task|tarefas? de catalogo)$/, ["sc_task"]],
  [/^((request(ed)? )?item|ite[mn]s? solicitado)$/, ["sc_req_item"]],
  // To most people the request is the thing that was ordered, which is the item.
  [/^((service )?request|order|pedido|solicitac(ao|oe)|requisic(ao|oe))$/, ["sc_request", "sc_req_item"]],
  [/^(change|mudanca)$/, ["change_request"]],
  [/^problema$/, ["problem"]],
];

const singular = (typed: string) => fold(typed).replace(/[_-]/g, " ").replace(/s$/, "");

export const meansApproval = (typed: string) =>
  /^((my )?approval|aprovac(ao|oe)|sysapproval approver)$/.test(singular(typed));

/** The classes that may be listed. */
export const listableTables = ({ taskTables }: Policy) => [INCIDENT.table, ...taskTables];

export function tablesMeant(policy: Policy, typed: string): string[] {
  const allowed = listableTables(policy);
  const word = singular(typed);
  if (/^(all|any)$/.test(word)) return allowed;
  if (/^(task|tarefa)$/.test(word) && policy.taskTables.length > 0) return [...policy.taskTables];
  const named = [...allowed, ...TASK_KINDS.map(({ table }) => table)].filter(
    (table) => singular(table) === word || fold(kindOf(table).prefix) === word,
  );
  const meant = WORDS.find(([pattern]) => pattern.test(word))?.[1] ?? named;
  const tables = unique(meant.filter((table) => allowed.includes(table)));
  if (tables.length > 0) return tables;
  if (meant.length > 0 || typed.includes("_")) throw policy.outOfClasses(`${quoted(typed)} is`);
  throw invalid(`\`kind\` has no choice ${quoted(typed)}. Valid: ${[...allowed, "approval"].join(", ")}.`);
}
