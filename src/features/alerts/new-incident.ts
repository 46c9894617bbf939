// The fields of an alert's new incident. A name that the instance does not know never costs the ticket.
import { failedWith, isRefusal } from "../../core/failure.ts";
import { shorten } from "../../core/words.ts";
import { DIRECTORIES } from "../../instance/references.ts";
import { fieldOf } from "../../instance/schema.ts";
import type { Reader } from "../../records/reader.ts";
import { allOf, where } from "../../servicenow/query/query.ts";
import type { Row } from "../../servicenow/row.ts";
import type { Fields } from "../../tables/planned.ts";
import { asInertText } from "../../writes/plan/normalise.ts";
import type { Alert, Stamp } from "./alert.ts";
import { bodyOf, hashOfBody, printStamp } from "./alert.ts";
import { priorityOf } from "./priority.ts";

const STOCK_TITLE_LENGTH = 160;

const orNone = <T>(finding: Promise<T>) =>
  finding.catch((error) => {
    if (!isRefusal(error) && !failedWith(error, "ambiguous", "invalid_input")) throw error;
    return undefined;
  });

/** Monitoring says `db1.example.com:9100`, where the CMDB says `db1` and may have the rest in `fqdn`. */
async function findCi({ metadata, lookups }: Reader, typed: string): Promise<string | undefined> {
  const host = typed.replace(/^\w+:\/\/|\.?(:\d+)?(\/.*)?$/g, "");
  const byName = async (name: string) => (await orNone(metadata.resolve(DIRECTORIES.ci, name)))?.id;
  const by = async (column: string) => {
    const page = await orNone(
      lookups.list("cmdb_ci", { query: allOf(where(column, "=", host)), fields: [column], limit: 2 }),
    );
    const [only, other] =
      page?.rows.filter(({ values }) => values[column]?.toLowerCase() === host.toLowerCase()) ?? [];
    return other ? undefined : only?.id;
  };
  const exact = (await byName(typed)) ?? (host === typed ? undefined : await byName(host));
  if (exact || !/^[\w-]+(\.[\w-]+)+$/.test(host)) return exact;
  if (/^[\d.]+$/.test(host)) return by("ip_address");
  return (await by("fqdn")) ?? byName(host.replace(/\..*/, ""));
}

/** `last` is the incident that the same alert had before. */
export async function newIncidentFields(
  reader: Reader,
  alert: Alert,
  correlationId: string,
  last?: Row,
): Promise<Fields> {
  const { metadata, policy, warnings } = reader;
  const [schema, me, ci, named, scope, priority] = await Promise.all([
    metadata.schema(),
    metadata.instance.identity(),
    alert.ci ? findCi(reader, alert.ci) : undefined,
    alert.group ? orNone(metadata.resolve(DIRECTORIES.group, alert.group)) : undefined,
    policy.groups(),
    priorityOf(reader, alert),
  ]);
  const group = named && (await policy.covers(named.id)) ? named : undefined;
  const unknown = [
    alert.ci && !ci && `No single CI is called ${JSON.stringify(alert.ci)}.`,
    alert.group && !group && `No group that it can go to is called ${JSON.stringify(alert.group)}.`,
    alert.priority && !priority && `No priority is called ${JSON.stringify(alert.priority)}.`,
  ].filter((line) => typeof line === "string" && line !== "") as string[];
  for (const line of unknown) warnings.add("not_applied", `${line} The name is in the description.`);
  const title = (alert.short_description || alert.key).replace(/\s+/g, " ");
  const earlier = last && `This alert was last reported as ${last.values.number}.`;
  const stamp: Stamp = {
    status: "firing",
    worst: priority,
    body: hashOfBody(alert),
    at: alert.at ?? 0,
    notedAt: metadata.now(),
    flaps: 0,
  };
  const optional = {
    caller_id: me?.id,
    cmdb_ci: ci,
    assignment_group: (group ?? scope?.[0])?.id,
    priority: priority ? String(priority) : undefined,
  };
  return {
    short_description: shorten(
      asInertText(title),
      fieldOf(schema, "short_description").maxLength ?? STOCK_TITLE_LENGTH,
    ),
    description: asInertText(
      [bodyOf(alert), ...unknown, earlier, `Alert key: ${alert.key}`].filter(Boolean).join("\n"),
    ),
    correlation_id: correlationId,
    correlation_display: printStamp(stamp),
    ...Object.fromEntries(Object.entries(optional).filter(([field, value]) => value && !policy.hides(field))),
  };
}
