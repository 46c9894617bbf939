import { canReadField, openTable } from "../access.ts";
import { requireRow } from "../instance.ts";
import { translate } from "../profiles.ts";
import { type Column, isJournal, offeredChoices } from "../schema/column.ts";
import { type Answer, type Call, result } from "./call.ts";

function describeChoices({ instance }: Call, column: Column) {
  const none = { value: "", label: translate(instance.profile, ["-- None --", "-- Nenhum --"]) };
  const options = column.default === "" ? [none, ...offeredChoices(column)] : offeredChoices(column);
  return options.map(({ value, label }, sequence) => ({ value, label, rawLabel: label, sequence }));
}

function describe(call: Call, column: Column) {
  const { name, label, type, reference } = column;
  return {
    name,
    label,
    type: column.choices ? "choice" : type,
    internal_type: type,
    max_length: column.maxLength,
    // Neither flag reflects data policies or write ACLs.
    mandatory: false,
    read_only: name.startsWith("sys_"),
    default: column.default,
    hint: "",
    filterable: !isJournal(column),
    ...(column.choices && { choices: describeChoices(call, column) }),
    ...(reference && {
      reference,
      reference_display_field: call.instance.tables.get(reference)?.displayField ?? "name",
    }),
  };
}

export function tableMetadata(call: Call, name: string): Answer {
  const readable = [...openTable(call, name).columns.values()].filter((column) =>
    canReadField(call, name, column.name),
  );
  return result({
    columns: Object.fromEntries(readable.map((column) => [column.name, describe(call, column)])),
  });
}

export function currentUser({ instance, account }: Call): Answer {
  const user = requireRow(instance, "sys_user", account.credentials.sysId);
  return result({ user_sys_id: user.sys_id, user_name: user.user_name, user_display_name: user.name });
}
