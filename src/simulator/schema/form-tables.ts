// Where catalog items and record producers keep their questions and answers.
import { type Column, columns, references, strings } from "./column.ts";

const ORDER = columns("integer", "order");
const VALUE = strings(4000, "value");

export const FORM_TABLES: Record<string, Column[][]> = {
  item_option_new: [
    strings(255, "name, question_text=Question, field, reference, list_table, lookup_table"),
    columns("integer", "type"),
    ORDER,
  ],
  item_option_new_set: [strings(100, "title")],
  question_choice: [references("item_option_new", "question"), strings(255, "text, value")],
  sc_item_option: [references("item_option_new", "item_option_new=Question"), VALUE, ORDER],
  sc_item_option_mtom: [
    references("sc_req_item", "request_item"),
    references("sc_item_option", "sc_item_option"),
  ],
  question_answer: [
    references("item_option_new", "question"),
    strings(80, "table_name"),
    columns("document_id", "table_sys_id", { maxLength: 32 }),
    VALUE,
    ORDER,
  ],
  sc_multi_row_question_answer: [
    references("item_option_new", "item_option_new=Question"),
    references("item_option_new_set", "variable_set"),
    strings(80, "parent_id, parent_table_name, row_index"),
    VALUE,
  ],
  sc_item_produced_record: [references("task", "task"), strings(80, "record_table")],
};
