// Alertmanager's and Grafana's webhooks. Each alert in a delivery has an incident of its own.

import * as z from "zod";
import { DAY, MINUTE } from "../../core/clock.ts";
import { type Failure, invalid, orFailure } from "../../core/failure.ts";
import { fingerprint } from "../../core/fingerprint.ts";
import { shorten } from "../../core/words.ts";
import { inChunks } from "../../records/local-filter/read.ts";
import { INCIDENTS } from "../../tables/incident/table.ts";
import type { Call } from "../call.ts";
import type { Alert, AlertOutcome } from "./alert.ts";
import { bodyOf } from "./alert.ts";
import { priorityBySeverity, priorityOf } from "./priority.ts";
import { reportAlert } from "./report.ts";

export const MAX_ALERTS = 1000;
const MAX_TEXT = 10_000;
const AT_ONCE = 8;
const STORM_WINDOW = 10 * MINUTE;
const ALERTS_PER_NOTE = 100;

const Pairs = z
  .record(z.string(), z.coerce.string())
  .nullish()
  .transform((pairs) => pairs ?? {});
const Delivered = z.object({
  status: z.enum(["firing", "resolved"]),
  labels: Pairs,
  annotations: Pairs,
  startsAt: z.string().optional(),
  endsAt: z.string().optional(),
  generatorURL: z.string().optional(),
  fingerprint: z.string().optional(),
});
const Delivery = z.object({ alerts: z.array(Delivered), truncatedAlerts: z.number().optional() });

function alertOf({
  status,
  labels,
  annotations,
  startsAt,
  endsAt,
  generatorURL,
  ...ids
}: z.infer<typeof Delivered>): Alert {
  const first = (...names: string[]) => names.map((name) => labels[name]).find(Boolean);
  const { summary, ...others } = annotations;
  const lines = (pairs: Record<string, string>) =>
    Object.entries(pairs)
      .map(([name, value]) => `${name}: ${value}`)
      .sort();
  const ci = first("ci", "cmdb_ci", "host", "hostname", "node", "instance", "service");
  const name = labels.alertname ?? "Alert";
  const severity = priorityBySeverity(labels.severity) ?? "P3";
  const at = Date.parse((status === "firing" ? startsAt : endsAt) ?? "");
  return {
    key: `${name} ${ids.fingerprint ?? fingerprint(lines(labels)).slice(0, 16)}`,
    status,
    short_description: summary || (ci ? `${name} on ${ci}` : name),
    description: shorten(
      [...lines(others), ...lines(labels), generatorURL].filter(Boolean).join("\n"),
      MAX_TEXT,
    ),
    ci,
    group: first("assignment_group", "group", "team"),
    priority: labels.priority || severity,
    severity,
    // An unset time comes as the year 1.
    at: at > 0 ? at : undefined,
  };
}

export function readDelivery(body: unknown): { alerts: Alert[]; truncated: number } {
  const { data, error } = Delivery.safeParse(body);
  if (!data)
    throw invalid(
      `This is no Alertmanager or Grafana webhook: \`${error.issues[0]?.path.join(".") || "alerts"}\` is missing or wrong.`,
    );
  return { alerts: data.alerts.map(alertOf), truncated: data.truncatedAlerts ?? 0 };
}

/** Lists alerts in the work notes of one incident. One that still fires after the storm gets its own from a repeat. */
async function gather(call: Call, alerts: Alert[]): Promise<AlertOutcome> {
  const { metadata, settings, store, writer } = call;
  const priorities = await Promise.all(alerts.map((alert) => priorityOf(call, alert)));
  const storm = await reportAlert(call, {
    key: "servicenow-mcp alert storm",
    status: "firing",
    short_description: "Alert storm: more alerts are firing than get incidents of their own",
    description: `More than ${settings.ALERT_STORM_LIMIT} alerts began in ten minutes. The further ones are listed in the work notes.`,
    priority: priorities.includes(1) ? "P1" : "P2",
  });
  const identifier = { field: "number", value: storm?.number ?? "" } as const;
  const keyOf = ({ key, at }: Alert) => `storm-${fingerprint(metadata.origin, identifier.value, key, at)}`;
  await writer.withLock("alert storm", async () => {
    const listed = await Promise.all(alerts.map((alert) => store.get(keyOf(alert))));
    for (const some of inChunks(
      alerts.filter((_, index) => !listed[index]),
      ALERTS_PER_NOTE,
    )) {
      const work_notes = some
        .map((alert) => `Firing: ${alert.key}\n${shorten(bodyOf(alert), 800)}`)
        .join("\n\n");
      await writer.runOne(await writer.update(INCIDENTS, identifier, { work_notes }, {}));
      await Promise.all(some.map((alert) => store.set(keyOf(alert), true, DAY)));
    }
  });
  return { number: identifier.value, action: "noted", reason: "It is listed under the alert storm." };
}

/** One outcome for each alert, in order. An alert that fails does not stop the others. */
export async function takeAlerts(call: Call, alerts: Alert[]): Promise<(AlertOutcome | Failure)[]> {
  const counter = `storm-${fingerprint(call.metadata.origin)}`;
  const mayOpen = async () =>
    (await call.store.increment(counter, 1, STORM_WINDOW)).count <= call.settings.ALERT_STORM_LIMIT;
  const outcomes: (AlertOutcome | Failure | undefined)[] = [];
  for (const some of inChunks(alerts, AT_ONCE))
    outcomes.push(
      ...(await Promise.all(some.map((alert) => orFailure(reportAlert(call, alert, { mayOpen }))))),
    );
  const overflow = alerts.filter((_, index) => outcomes[index] === undefined);
  const gathered = overflow.length > 0 ? await orFailure(gather(call, overflow)) : undefined;
  return outcomes.flatMap((outcome) => outcome ?? gathered ?? []);
}
