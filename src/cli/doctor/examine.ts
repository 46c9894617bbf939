import { configuredAccount } from "../../app/account.ts";
import { ANONYMOUS, connectionTo, type Deployment, deploymentOf } from "../../app/deployment.ts";
import { type Environment, realVariables } from "../../app/environment.ts";
import type { Runtime } from "../../app/runtime.ts";
import { authType } from "../../auth/credentials.ts";
import { identityProvider } from "../../auth/identity-provider.ts";
import { unknownNames } from "../../config/settings.ts";
import { Failure, failedWith, orFailure } from "../../core/failure.ts";
import { beginCall, type Call } from "../../features/call.ts";
import { Answers } from "../../features/doctor/answers.ts";
import { type TriedAssumption, tryAssumptions } from "../../features/doctor/assumptions.ts";
import { diagnose, type Finding, findingsFrom } from "../../features/doctor/diagnosis.ts";
import { allOf } from "../../servicenow/query/query.ts";

export interface Examination {
  findings: Finding[];
  /** Empty unless the sign-in worked. */
  assumptions: TriedAssumption[];
  answers: Answers;
  call?: Call;
}

const failed = (check: string, { code, message }: Failure): Finding => ({
  check,
  status: "fail",
  detail: code,
  fix: message,
});

/** With no credentials, so that a network fault is never taken for a sign-in fault, or the reverse. */
async function reach(deployment: Deployment): Promise<Finding[]> {
  const { INSTANCE_URL, PROXY, CA_FILE } = deployment.settings;
  const outcome = await orFailure(
    connectionTo(deployment, ANONYMOUS).request({
      path: "/api/now/table/incident",
      params: { sysparm_limit: 1, sysparm_fields: "sys_id" },
    }),
  );
  const failure =
    outcome instanceof Failure && ![401, 403].includes(outcome.details.status ?? 0) ? outcome : undefined;
  const network: Finding = {
    check: "network",
    status: "ok",
    detail: `${INSTANCE_URL}${PROXY ? ", through the proxy" : ""}`,
  };
  if (failure && (failure.details.isTls || failure.code === "config"))
    return [...(failure.code === "config" ? [] : [network]), failed("tls", failure)];
  if (failure) return [failed("network", failure)];
  const isPlain = INSTANCE_URL.startsWith("http:");
  return [
    network,
    {
      check: "tls",
      status: isPlain ? "skipped" : "ok",
      detail: isPlain
        ? "plain HTTP on loopback"
        : `verified${CA_FILE ? ", with SERVICENOW_CA_FILE trusted" : ""}`,
    },
  ];
}

async function providerFinding({ fetch }: Deployment, issuer: string): Promise<Finding> {
  const outcome = await orFailure(identityProvider({ issuer, fetch, audience: "", userClaim: "" }).ready());
  return outcome instanceof Failure
    ? failed("provider", outcome)
    : { check: "provider", status: "ok", detail: issuer };
}

async function signIn(deployment: Deployment): Promise<Call> {
  const account = await (await configuredAccount(deployment))();
  // The person has agreed in the terminal before any write is tried.
  const call = beginCall(account, {
    tool: "doctor",
    client: "servicenow-mcp doctor",
    signal: new AbortController().signal,
    progress() {},
    approve: () => Promise.resolve(),
  });
  if (call.policy.isRequester) {
    await call.metadata.instance.assertReachable();
    return call;
  }
  await call.lookups.probeTable("incident", allOf(), 100).catch((error) => {
    if (!failedWith(error, "forbidden") || error.details.status) throw error;
    throw new Failure(
      "forbidden",
      "The instance has incidents, and this account may read none of the first 100. It needs the role itil. For someone who only raises tickets, set SERVICENOW_MODE=requester.",
    );
  });
  return call;
}

function entryFinding({ ignored = [] }: Environment): Finding {
  if (ignored.length === 0) return { check: "entry", status: "ok", detail: "No variable is ignored." };
  const detail = `--pinned ignores ${ignored.join(", ")} from the environment.`;
  return { check: "entry", status: "warn", detail, fix: "Put any that you want in the settings file." };
}

/** Each stage needs the one before it. */
async function runChecks(
  { environment, platform }: Runtime,
  answers: Answers,
): Promise<{ findings: Finding[]; call?: Call }> {
  const { settings } = environment;
  const ignored = unknownNames({ ...environment.file?.variables, ...realVariables() });
  const doubts = [
    ...environment.doubts,
    ...ignored.map((name) => `${name} is not a setting, and is ignored.`),
  ];
  if (settings instanceof Failure) return { findings: [failed("settings", settings)] };
  const unwatched = deploymentOf(settings, platform);
  const deployment = { ...unwatched, send: answers.watching(unwatched.send) };
  const findings: Finding[] = [
    doubts.length > 0
      ? { check: "settings", status: "warn", detail: "A value may be misread.", fix: doubts.join(" ") }
      : { check: "settings", status: "ok", detail: "valid" },
    entryFinding(environment),
  ];
  if (platform.fetch) findings.push({ check: "network", status: "skipped", detail: "The demo uses none." });
  else findings.push(...(await reach(deployment)));
  if (findings.some(({ status }) => status === "fail")) return { findings };
  if (settings.OIDC_ISSUER) findings.push(await providerFinding(deployment, settings.OIDC_ISSUER));
  if (settings.OIDC_ISSUER && !settings.USERNAME) {
    return {
      findings: [
        ...findings,
        {
          check: "sign_in",
          status: "skipped",
          detail: "Each person signs in as themselves. To check as one of them, set SERVICENOW_USERNAME.",
        },
      ],
    };
  }
  const call = await orFailure(signIn(deployment));
  if (call instanceof Failure) return { findings: [...findings, failed("sign_in", call)] };
  return {
    findings: [
      ...findings,
      { check: "sign_in", status: "ok", detail: authType(settings) },
      ...(await diagnose(call)),
    ],
    call,
  };
}

/** Everything that `doctor` learns by reading. */
export async function examine(runtime: Runtime): Promise<Examination> {
  const answers = new Answers();
  const { findings, call } = await runChecks(runtime, answers);
  // The probes sample everybody's incidents.
  const assumptions = call && !call.policy.isRequester ? await tryAssumptions(call, answers) : [];
  return { findings: [...findings, ...findingsFrom(assumptions)], assumptions, answers, call };
}
