export interface Choice {
  value: string;
  label: string;
  /** Still displayed on old records, but no longer offered or accepted. */
  retired?: boolean;
}

export interface Column {
  name: string;
  label: string;
  /** The dictionary's internal type, such as `string` or `glide_date_time`. */
  type: string;
  maxLength: number;
  default: string;
  choices?: Choice[];
  reference?: string;
  /** The parent table that declares the column. */
  inheritedFrom?: string;
}

/** Declares columns of one type from a list such as `due_date, opened_at=Opened`. */
export function columns(type: string, list: string, details: Partial<Column> = {}): Column[] {
  return list.split(",").map((entry) => {
    const [name = "", label] = entry.trim().split("=");
    const spelledOut = name.charAt(0).toUpperCase() + name.slice(1).replaceAll("_", " ");
    return { name, label: label ?? spelledOut, type, maxLength: 40, default: "", ...details };
  });
}

export function strings(maxLength: number, list: string): Column[] {
  return columns("string", list, { maxLength });
}

export function references(table: string, list: string): Column[] {
  return columns("reference", list, { reference: table, maxLength: 32 });
}

/** Reads a list such as `1=New, 2=In Progress`. */
export function choiceList(list: string): Choice[] {
  return list.split(",").map((entry) => {
    const [value = "", label = value] = entry.trim().split("=");
    return { value, label };
  });
}

export function choice(type: string, name: string, list: string, defaultValue = ""): Column[] {
  return columns(type, name, { choices: choiceList(list), default: defaultValue });
}

export function isNumeric(column: Column): boolean {
  return ["integer", "decimal", "float", "longint"].includes(column.type);
}

export function isTemporal(column: Column): boolean {
  return ["glide_date_time", "due_date", "glide_duration"].includes(column.type);
}

export function isJournal(column: Column): boolean {
  return column.type.startsWith("journal");
}

export function offeredChoices(column: Column): Choice[] {
  return column.choices?.filter((option) => !option.retired) ?? [];
}

export const SYSTEM_COLUMNS = [
  ...columns("GUID", "sys_id=Sys ID", { maxLength: 32 }),
  ...columns("glide_date_time", "sys_created_on=Created, sys_updated_on=Updated"),
  ...strings(40, "sys_created_by=Created by, sys_updated_by=Updated by, sys_tags=Tags"),
  ...columns("integer", "sys_mod_count=Updates", { default: "0" }),
];
