import { orUnknown } from "../../core/or-unknown.ts";
import type { Shift } from "../../core/results.ts";
import type { Dependency, Outage } from "../../core/task-results.ts";
import { readLinkedRows } from "../../records/linked-rows.ts";
import type { Reader } from "../../records/reader.ts";
import { allOf, sorted, where } from "../../servicenow/query/query.ts";
import { type Row, shown } from "../../servicenow/row.ts";
import { type Change, changesOn } from "./changes.ts";
import { dependenciesOf, idsBeneath } from "./dependencies.ts";
import { openIncidentsOn, outagesOfCi } from "./outages.ts";
import { shiftsOf } from "./shifts.ts";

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
  /** These two cover the CI and what it depends on. */
  outages?: Outage[] | null;
  open_incidents?: Awaited<ReturnType<typeof openIncidentsOn>> | null;
  devices?: Device[] | null;
  shifts?: Shift[] | null;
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

/** A service is down when something beneath it is, though its own record says "Operational". */
async function troubleOf(reader: Reader, id: string): Promise<RelatedParts> {
  const { warnings } = reader;
  const beneath = (await orUnknown(warnings, "outages of what it depends on", idsBeneath(reader, id))) ?? [];
  const [outages, open_incidents] = await Promise.all([
    orUnknown(warnings, "outages", outagesOfCi(reader, id, beneath)),
    orUnknown(warnings, "open incidents", openIncidentsOn(reader, [id, ...beneath])),
  ]);
  return { outages, open_incidents };
}

export async function relatedPartsOf(
  reader: Reader,
  { id, values }: Row,
  asked: readonly string[],
  isService: boolean,
): Promise<RelatedParts> {
  const read = <T>(part: keyof RelatedParts, work: () => Promise<T>) =>
    asked.includes(part) ? orUnknown(reader.warnings, part, work()) : undefined;
  const [changes, dependencies, trouble, devices, shifts] = await Promise.all([
    read("changes", () =>
      changesOn(reader, id, isService || /^cmdb_ci_service/.test(values.sys_class_name ?? "")),
    ),
    read("dependencies", () => dependenciesOf(reader, id)),
    asked.includes("outages") ? troubleOf(reader, id) : undefined,
    read("devices", () => devicesOf(reader, id)),
    read("shifts", () => shiftsOf(reader, id)),
  ]);
  return { changes, dependencies, ...trouble, devices, shifts };
}
