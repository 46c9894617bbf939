import { insertRow } from "../database/insert.ts";
import type { Bilingual } from "../profiles.ts";
import { translate } from "../profiles.ts";
import type { Row } from "../table.ts";
import { CALLER } from "./company.ts";
import type { Stage } from "./story.ts";

/** The forms behind the laptop order, the licence that waits for approval, and one incident from a record producer. */
export function addForms(
  { instance, company }: Stage,
  { requestedItem, itemToApprove }: { requestedItem: string; itemToApprove: string },
  produced: string,
) {
  const say = (text: Bilingual) => translate(instance.profile, text);
  const add = (table: string, values: Row) => insertRow(instance, table, values).sys_id ?? "";
  const ask = (name: string, type: number, order: number, text: Bilingual, more: Row = {}) =>
    add("item_option_new", {
      name,
      type: String(type),
      order: String(order),
      question_text: say(text),
      ...more,
    });
  const answer = (request_item: string, item_option_new: string, value: string) =>
    add("sc_item_option_mtom", {
      request_item,
      sc_item_option: add("sc_item_option", { item_option_new, value }),
    });

  const model = ask("model", 5, 100, ["Which model?", "Qual modelo?"]);
  add("question_choice", {
    question: model,
    value: "std_14",
    text: say(["14-inch, 16 GB", "14 polegadas, 16 GB"]),
  });
  add("question_choice", {
    question: model,
    value: "std_16",
    text: say(["16-inch, 32 GB", "16 polegadas, 32 GB"]),
  });
  answer(
    requestedItem,
    ask("disk_pin", 25, 300, ["Disk unlock code", "Código do disco"]),
    "tulip-4471-orbit",
  );
  answer(
    requestedItem,
    ask("deliver_to", 8, 200, ["Deliver to", "Entregar a"], { reference: "sys_user" }),
    company.user(CALLER),
  );
  answer(requestedItem, model, "std_14");
  answer(requestedItem, ask("details", 19, 50, ["Details", "Detalhes"]), "");

  const variable_set = add("item_option_new_set", { title: say(["Accessories", "Acessórios"]) });
  const accessory = ask("accessory", 6, 100, ["Accessory", "Acessório"]);
  const count = ask("count", 6, 200, ["How many?", "Quantos?"]);
  const cells = [
    [count, "3", "2"],
    [accessory, "3", "Monitor"],
    [accessory, "1", "Dock"],
    [count, "1", "1"],
  ] as const;
  for (const [item_option_new, row_index, value] of cells)
    add("sc_multi_row_question_answer", {
      parent_id: requestedItem,
      parent_table_name: "sc_req_item",
      variable_set,
      item_option_new,
      row_index,
      value,
    });

  answer(
    itemToApprove,
    ask("reason", 2, 100, ["Why is it needed?", "Por que é necessária?"]),
    say([
      "To redraw the depot floor plans before the spring audit",
      "Para redesenhar as plantas do depósito antes da auditoria",
    ]),
  );

  add("sc_item_produced_record", { task: produced, record_table: "incident" });
  add("question_answer", {
    table_name: "incident",
    table_sys_id: produced,
    question: ask("tried", 2, 100, ["What have you tried?", "O que você já tentou?"]),
    value: say([
      "Restarted twice, and saved under another name",
      "Reiniciei duas vezes e salvei com outro nome",
    ]),
  });
}
