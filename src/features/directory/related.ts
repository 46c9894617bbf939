import { orUnknown } from "../../core/or-unknown.ts";
import type { Dependency, Outage } from "../../core/task-results.ts";
import { readLinkedRows } from "../../records/linked-rows.ts";
import type { Reader } from "../../records/reader.ts";
import { allOf, sorted, where } from "../../servicenow/query/query.ts";
import { type Row, shown } from "../../servicenow/row.ts";
import { type Change, changesOn } from "./changes.ts";
import { dependenciesOf } from "./dependencies.ts";
import { outagesOfCi } from "./outages.ts";

export const CI_EXTRAS = ["changes", "dependencies", "outages"] as const;

const MAX_DEVICES = 20;

interface Device {
  name: string;
  class?: string;
  asset_tag?: string;
}

/** The records around a CI or user. A part is absent unless asked for, and null where it could not be read. */
export interface RelatedParts {
  changes?: { recent: Change[]; upcoming: Change[] } | null;
  dependencies?: { used_by: Dependency[]; depends_on: Dependency[] } | null;
  outages?: Outage[] | null;
  devices?: Device[] | null;
}

async function devicesOf({ lookups, policy, warnings }: Reader, userId: string): Promise<Device[]> {
  policy.assertVisible("assigned_to");
  const { rows, isPartial } = await readLinkedRows(lookups, "cmdb_ci", {
    query: sorted(allOf(where("assigned_to", "=", userId)), "name"),
    fields: ["assigned_to", "name", ...policy.visible(["sys_class_name", "asset_tag"])],
    limit: MAX_DEVICES,
  });
  if (isPartial)
    warnings.add(
      "incomplete",
      `There are more devices: past the first ${MAX_DEVICES}, or hidden by access rules.`,
    );
  return rows.map((row) => ({
    name: shown(row, "name") || row.id,
    class: shown(row, "sys_class_name") || undefined,
    asset_tag: row.values.asset_tag || undefined,
  }));
}

export async function relatedPartsOf(
  reader: Reader,
  { id, values }: Row,
  asked: readonly string[],
  isService: boolean,
): Promise<RelatedParts> {
  const read = <T>(part: keyof RelatedParts, work: () => Promise<T>) =>
    asked.includes(part) ? orUnknown(reader.warnings, part, work()) : undefined;
  const [changes, dependencies, outages, devices] = await Promise.all([
    read("changes", () =>
      changesOn(reader, id, isService || /^cmdb_ci_service/.test(values.sys_class_name ?? "")),
    ),
    read("dependencies", () => dependenciesOf(reader, id)),
    read("outages", () => outagesOfCi(reader, id)),
    read("devices", () => devicesOf(reader, id)),
  ]);
  return { changes, dependencies, outages, devices };
}
