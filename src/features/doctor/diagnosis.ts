import { stat } from "node:fs/promises";
import { MINUTE } from "../../core/clock.ts";
import { Failure, isRefusal, orFailure } from "../../core/failure.ts";
import { describeMe } from "../../instance/identity.ts";
import { fieldOf } from "../../instance/schema.ts";
import { JOURNALS } from "../../instance/stock.ts";
import type { Context } from "../../records/context.ts";
import { CLOCK_FIELDS, readJournal } from "../../records/journal/read.ts";
import type { Reader } from "../../records/reader.ts";
import { allOf, sorted, where } from "../../servicenow/query/query.ts";
import { auditBlocker } from "../../writes/audit.ts";
import type { Call } from "../call.ts";
import type { TriedAssumption } from "./assumptions.ts";
import { CAPABILITIES } from "./capabilities.ts";
import { IGNORED } from "./probes/terms.ts";
import { REQUESTER_NEEDS } from "./requester-needs.ts";

/** `warn` is something that the tools work without, and say so. */
export interface Finding {
  check: string;
  status: "ok" | "warn" | "fail" | "skipped";
  detail: string;
  fix?: string;
}

export const isHealthy = (findings: Finding[]) => findings.every(({ status }) => status !== "fail");

/** The part of the findings that can be shared: a detail or a fix can name the host or the account. */
export const statusesOf = (findings: Finding[]) =>
  Object.fromEntries(findings.map(({ check, status }) => [check, status]));

type Verdict = Omit<Finding, "check">;

const ok = (detail: string): Verdict => ({ status: "ok", detail });
const warn = (detail: string, fix: string): Verdict => ({ status: "warn", detail, fix });
const fail = (detail: string, fix: string): Verdict => ({ status: "fail", detail, fix });

async function identity({ metadata }: Context): Promise<Verdict> {
  const me = await metadata.instance.identity();
  return me
    ? ok(describeMe(me))
    : warn(
        'The instance does not say who this is, so "me" cannot be used.',
        "Let the account read its own row of sys_user.",
      );
}

async function zone({ clock, metadata }: Call): Promise<Verdict> {
  const { zone: found, isUnknown } = await metadata.instance.zone();
  if (isUnknown)
    return warn(
      "It could not be learned, so days and times of day are refused.",
      "Set SERVICENOW_TIME_ZONE, or a time zone in the user's profile.",
    );
  const skew = Math.abs(metadata.now() - clock.now());
  return skew > MINUTE
    ? warn(
        `${found.name}, but this computer's clock is ${Math.round(skew / MINUTE)} min from the instance's.`,
        "Set the clock.",
      )
    : ok(found.name);
}

async function policySettings({ metadata, policy, settings }: Call): Promise<Verdict> {
  const { AUDIT_LOG, UPLOAD_DIR } = settings;
  const schema = await metadata.schema();
  policy.assertUnderstood(schema);
  const { mode, groups } = await policy.describe();
  if (await auditBlocker(AUDIT_LOG))
    return fail(
      "The audit log cannot be written, so every write would be refused.",
      "Correct SERVICENOW_AUDIT_LOG.",
    );
  if (UPLOAD_DIR && !(await stat(UPLOAD_DIR).catch(() => undefined))?.isDirectory())
    return fail("The upload folder does not exist.", "Correct SERVICENOW_UPLOAD_DIR.");
  const { choices, choicesPartial } = fieldOf(schema, "state");
  const unknown = metadata.resolvedStates.find(
    (value) => choices && !choicesPartial && !choices.some((choice) => choice.value === value),
  );
  if (unknown)
    return fail(
      `The instance has no state ${unknown}.`,
      "Set SERVICENOW_RESOLVED_STATES to its values for resolved.",
    );
  const unmatched = policy.unmatched(schema);
  if (unmatched.length > 0)
    return warn(
      `No column of incident that this account can read is called ${unmatched.join(" or ")}.`,
      "Check SERVICENOW_HIDDEN_FIELDS: it takes column names, and a wrong one hides nothing.",
    );
  return ok(`${mode}${groups ? `, for ${groups.join(", ")}` : ""}`);
}

async function journal(reader: Reader): Promise<Verdict> {
  const query = sorted(allOf(where("sys_mod_count", ">", "0")), "-sys_updated_on");
  const { rows } = await reader.incidents.find({ query, fields: [...JOURNALS, ...CLOCK_FIELDS], limit: 20 });
  const closed = JOURNALS.filter(
    (field) =>
      rows.length > 0 && !reader.policy.hides(field) && rows.every(({ values }) => !(field in values)),
  );
  if (closed.length > 0)
    return warn(
      `${closed.join(" and ")} cannot be read.`,
      "The account needs the role itil, or a read ACL on those fields.",
    );
  const entries = (await Promise.all(rows.map((row) => readJournal(reader, row, JOURNALS)))).flat();
  if (entries.length === 0)
    return { status: "skipped", detail: "No recent incident has a note to try it on." };
  if (entries.some(({ time }) => time === null))
    return warn(
      "Notes can be read, but not split into entries.",
      "Choose a usual date and time format in the user's profile.",
    );
  return ok(`${entries.length} entries read`);
}

/** The checks that restate a probe: which one, what it is called when it holds, and what its failure means. */
const RESTATED: Record<string, { probe: string; holds: string; ifFails(detail?: string): Verdict }> = {
  filters: {
    probe: "equality_filters",
    holds: "applied",
    ifFails: (detail) =>
      fail(
        `The instance does not apply some filters (${detail}).`,
        "The account needs query_match and query_range ACLs on them.",
      ),
  },
  text_search: {
    probe: "text_search",
    holds: "available",
    ifFails: (detail) =>
      warn(
        detail === IGNORED
          ? "The instance ignores text searches."
          : "The text index misses a word that an incident holds.",
        "An admin can turn on, or regenerate, the text index of the task table.",
      ),
  },
};

export const findingsFrom = (tried: TriedAssumption[]): Finding[] =>
  Object.entries(RESTATED).flatMap(([check, { probe, holds, ifFails }]): Finding[] => {
    const outcome = tried.find(({ id }) => id === probe);
    if (!outcome) return [];
    if (outcome.verdict === "could_not_tell")
      return [{ check, status: "skipped", detail: `Could not tell: ${outcome.detail}.` }];
    return [{ check, ...(outcome.verdict === "holds" ? ok(holds) : ifFails(outcome.detail)) }];
  });

const capabilityChecks = Object.entries(CAPABILITIES).map(([name, { probe, needs }]) => {
  const check = async ({ lookups }: Reader) => {
    const outcome = await orFailure(probe(lookups));
    if (!(outcome instanceof Failure)) return ok("available");
    if (!isRefusal(outcome)) throw outcome;
    const { status, reason } = outcome.details;
    return warn(
      status ? `HTTP ${status}: ${reason}` : outcome.message,
      status === 401
        ? "An API access policy must cover this API for this way of signing in."
        : `Needs ${needs}.`,
    );
  };
  return [name, check] as const;
});

const requesterChecks = Object.entries(REQUESTER_NEEDS).map(([name, { probe, needs, isEssential }]) => {
  const check = async (call: Call): Promise<Verdict> => {
    if (name === "report_form" && !call.settings.REPORT_PRODUCER)
      return {
        status: "skipped",
        detail:
          "Reports go by the Table API, which only a real one can try. If it is refused, set SERVICENOW_REPORT_PRODUCER.",
      };
    const outcome = await orFailure(probe(call));
    if (!(outcome instanceof Failure)) return ok("available");
    if (outcome.code === "policy") throw outcome;
    return (isEssential ? fail : warn)(outcome.message, `Needs ${needs}.`);
  };
  return [name, check] as const;
});

/** What a signed-in account can do. It only reads. */
export function diagnose(call: Call): Promise<Finding[]> {
  const checks = [
    ...Object.entries({
      identity,
      zone,
      policy: policySettings,
    }),
    ...(call.policy.isRequester ? requesterChecks : [["journal", journal] as const, ...capabilityChecks]),
  ];
  return Promise.all(
    checks.map(async ([check, run]): Promise<Finding> => {
      const verdict = await orFailure(run(call));
      if (!(verdict instanceof Failure)) return { check, ...verdict };
      return verdict.code === "policy"
        ? { check, status: "skipped", detail: verdict.message }
        : { check, ...fail(verdict.code, verdict.message) };
    }),
  );
}
