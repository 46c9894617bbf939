import { Warnings } from "../../core/warnings.ts";
import { redact } from "../../policy/redaction.ts";
import type { Row } from "../../servicenow/row.ts";
import { SEEN_BY_CALLER } from "../../tables/audience.ts";
import { plainEffects } from "../../tables/plain-table.ts";
import type { Fields } from "../../tables/planned.ts";
import type { Table } from "../../tables/table.ts";
import type { WriteContext } from "../context.ts";
import type { PreparedWrite, Write } from "../write.ts";

/** For `doctor`'s write test, which must see what the instance does with values that the tools would refuse. */
export function planUnchecked(
  { api, policy }: WriteContext,
  table: Table,
  method: "POST" | "PATCH",
  record: Row,
  fields: Fields,
): Write {
  const { number } = record.values;
  const prepare = async (): Promise<PreparedWrite> => ({
    ...plainEffects(SEEN_BY_CALLER),
    title: `Write to the test ${table.spec.noun} ${number}?`,
    table,
    record: { sys_id: record.id, number },
    before: record,
    fields: Object.keys(fields),
    warnings: new Warnings(),
    async send() {
      const sysId = method === "PATCH" ? record.id : undefined;
      const { row, transactionId } = await api.write(table.spec.table, sysId, fields);
      return { row: redact(row, policy), transactionId, changes: [], outcome: "stored" };
    },
  });
  return { lockKey: record.id, number, prepare, recheck: prepare };
}
