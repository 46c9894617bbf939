// POST /alerts. A sender repeats after a 5xx, so that is the answer to every failure that may pass.

import type { IncomingMessage, ServerResponse } from "node:http";
import { Failure, failedWith } from "../../../core/failure.ts";
import { shorten } from "../../../core/words.ts";
import { MAX_ALERTS, readDelivery, takeAlerts } from "../../../features/alerts/webhook.ts";
import { Output } from "../../../output/output.ts";
import { listsTool } from "../../../policy/tools.ts";
import { reportAlertTool } from "../../../tools/report-alert.ts";
import { mayPassOnRepeat } from "../../../writes/problems.ts";
import type { Backend } from "../../backend.ts";
import { callFor, readerOf } from "../../requester.ts";
import { identify, lacksWriteScope } from "./access.ts";
import { withBody } from "./body.ts";
import type { EndpointParts } from "./endpoint.ts";
import { HttpRefusal, sendJson } from "./refusal.ts";

const RETRY = { "retry-after": "30" };

function refusalFor(failure: Failure, output: Output, isWorthRepeating: boolean): HttpRefusal {
  const status = isWorthRepeating ? 503 : failedWith(failure, "policy", "forbidden") ? 403 : 422;
  return new HttpRefusal(status, failure.code, output.failure(failure), isWorthRepeating ? RETRY : {});
}

/** A conflict is a colleague's change of a moment ago, which the next try takes into account. */
const mayPass = (failure: Failure) => mayPassOnRepeat(failure) || failedWith(failure, "conflict", "config");

async function deliver(backend: Backend, body: unknown, client: string) {
  const { alerts, truncated } = readDelivery(body);
  if (alerts.length > MAX_ALERTS)
    throw new HttpRefusal(413, "too_large", `A delivery may hold ${MAX_ALERTS} alerts`);
  if (truncated > 0) backend.log("warn", "alerts_truncated_by_sender", { truncated });
  // It is not cancelled when the sender hangs up, as a write that is cut off has an unknown outcome.
  const requester = {
    ...readerOf(backend),
    tool: "POST /alerts",
    client: shorten(client, 100),
    isHosted: true,
  };
  const call = await callFor(await backend.account(), requester, alerts);
  const output = new Output(call);
  const outcomes = await takeAlerts(call, alerts);
  const failures = outcomes.filter((outcome) => outcome instanceof Failure);
  await call.writer.status.succeeded();
  if (failures.length === 0) return output.value({ alerts: outcomes });
  const first = failures.find(mayPass) ?? (failures[0] as Failure);
  const summary = new Failure(
    first.code,
    `${failures.length} of ${alerts.length} alerts are not stored. ${first.message}`,
  );
  throw refusalFor(summary, output, mayPass(first));
}

export async function receiveAlerts(
  { access, admission, backendFor }: EndpointParts,
  request: IncomingMessage,
  response: ServerResponse,
) {
  const visitor = await identify(access, request.headers.authorization);
  const [person, backend] = [visitor.name ?? "", backendFor(visitor)];
  if (!listsTool(backend.surface, reportAlertTool))
    throw new HttpRefusal(
      404,
      "not_found",
      "Alerts are taken only with SERVICENOW_ALERTS=true, in the mode full",
    );
  if (request.method !== "POST")
    throw new HttpRefusal(405, "method_not_allowed", "Alerts are sent by POST", { allow: "POST" });
  if (!visitor.mayWrite) throw lacksWriteScope(access);
  admission.assertOpen();
  try {
    await admission.spend(person, 1);
    await withBody(admission, person, request, async (body) => {
      admission.calls.take(person, 1);
      const answer = await deliver(backend, body, request.headers["user-agent"] ?? "unknown").finally(() =>
        admission.calls.release(person, 1),
      );
      sendJson(response, 200, answer);
    });
  } catch (error) {
    if (error instanceof Failure) throw refusalFor(error, new Output(), mayPass(error));
    // Alertmanager gives up on a 429.
    throw error instanceof HttpRefusal && error.status === 429
      ? new HttpRefusal(503, error.error, error.message, error.headers)
      : error;
  }
}
