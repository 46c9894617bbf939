import { LRUCache } from "lru-cache";
import { required } from "../auth/credentials.ts";
import { jwtBearerCredentials } from "../auth/grants.ts";
import { identityProvider, SCOPES } from "../auth/identity-provider.ts";
import { staticTokens, type Visitor } from "../auth/visitor.ts";
import { isLoopback } from "../config/instance-url.ts";
import { HOUR } from "../core/clock.ts";
import { Failure } from "../core/failure.ts";
import type { Account } from "../features/account.ts";
import { Approvals } from "../mcp/approvals.ts";
import type { Access } from "../mcp/transports/http/access.ts";
import { Admission } from "../mcp/transports/http/admission.ts";
import { createMetrics } from "../mcp/transports/http/metrics.ts";
import { serveOverHttp } from "../mcp/transports/http/server.ts";
import { forRequester, mayAskApproval, servesRequester } from "../policy/tools.ts";
import { FairQueue } from "../servicenow/fair-queue.ts";
import { configuredAccount } from "./account.ts";
import { accountFor, type Deployment, deploymentOf } from "./deployment.ts";
import { oauthClientFor } from "./oauth-wiring.ts";
import { viewsFolder } from "./paths.ts";
import type { Runtime } from "./runtime.ts";

const MAX_PEOPLE = 2000;
const PURPOSE = "signing people in as themselves";

interface Team {
  access: Access;
  accountOf(visitor: Visitor): Promise<Account>;
}

/** Each person gets a ServiceNow token, caches and sessions of their own. */
function perPersonAccounts(deployment: Deployment, issuer: string): Team {
  const { settings } = deployment;
  const publicUrl = required(settings, "PUBLIC_URL", PURPOSE);
  const userClaim = required(settings, "OIDC_USER_CLAIM", PURPOSE);
  const { verify, ready } = identityProvider({
    issuer,
    userClaim,
    audience: settings.OIDC_AUDIENCE ?? `${publicUrl}/mcp`,
    fetch: deployment.fetch,
  });
  const credentialsOf = jwtBearerCredentials(
    settings,
    oauthClientFor(deployment, "jwt_bearer"),
    deployment.clock,
  );
  const accounts = new LRUCache<string, Account, Visitor>({
    max: MAX_PEOPLE,
    ttl: 8 * HOUR,
    ttlAutopurge: true,
    updateAgeOnGet: true,
    memoMethod: (_key, _old, { context: { name = "", isRequester } }) =>
      accountFor(
        isRequester ? { ...deployment, settings: forRequester(settings) } : deployment,
        credentialsOf(name),
        { name },
      ),
  });
  return {
    access: {
      verify,
      oauth: {
        publicUrl,
        issuer,
        scopePrefix: settings.OIDC_SCOPE_PREFIX ?? "",
        firstScopes: [servesRequester(settings) ? SCOPES.request : SCOPES.read],
        ready,
      },
    },
    accountOf: async (visitor) =>
      accounts.memo(JSON.stringify([visitor.name, visitor.isRequester]), { context: visitor }),
  };
}

async function teamOf(deployment: Deployment, host: string): Promise<Team> {
  const { HTTP_TOKENS, OIDC_ISSUER, PUBLIC_URL } = deployment.settings;
  if (HTTP_TOKENS && OIDC_ISSUER)
    throw new Failure("config", "Set SERVICENOW_HTTP_TOKENS or SERVICENOW_OIDC_ISSUER, not both.");
  if (OIDC_ISSUER) return perPersonAccounts(deployment, OIDC_ISSUER);
  if (servesRequester(deployment.settings))
    throw new Failure(
      "config",
      "A shared account cannot tell requesters apart, and would show each the others' tickets. With SERVICENOW_MODE=requester, a team server needs SERVICENOW_OIDC_ISSUER.",
    );
  const isReachable = !isLoopback(host) || (PUBLIC_URL && !isLoopback(new URL(PUBLIC_URL).hostname));
  if (!HTTP_TOKENS && isReachable)
    throw new Failure(
      "config",
      "Beyond loopback the server needs authentication. Set SERVICENOW_HTTP_TOKENS or SERVICENOW_OIDC_ISSUER.",
    );
  return {
    access: { verify: HTTP_TOKENS && staticTokens(HTTP_TOKENS) },
    accountOf: await configuredAccount(deployment),
  };
}

export async function startTeamServer(
  { environment, platform }: Runtime,
  { host, port }: { host: string; port: number },
) {
  const { surface, settings: given } = environment;
  if (given instanceof Failure) throw given;
  // The folders are the server's, not the caller's.
  const settings = { ...given, UPLOAD_DIR: undefined, EXPORT_DIR: undefined };
  const metrics = createMetrics(platform.log);
  const { log } = metrics;
  const deployment = {
    ...deploymentOf(settings, { ...platform, log }),
    sharedLimit: new FairQueue(settings.MAX_INSTANCE_REQUESTS),
  };
  const { access, accountOf } = await teamOf(deployment, host);
  const approvals = new Approvals(deployment.counters, settings.APPROVAL_KEY);
  const asksForApproval = mayAskApproval(settings);
  if (asksForApproval && settings.STORE_URL && !settings.APPROVAL_KEY)
    log("warn", "approvals_hold_on_this_replica_only", { setting: "SERVICENOW_APPROVAL_KEY" });
  const common = { surface, log, approvals: async () => approvals, viewsFolder: viewsFolder() };
  const server = await serveOverHttp({
    host,
    port,
    publicUrl: settings.PUBLIC_URL,
    access: {
      ...access,
      verifyScraper: settings.METRICS_TOKEN
        ? staticTokens([{ name: "metrics", token: settings.METRICS_TOKEN }])
        : undefined,
    },
    admission: new Admission(platform.clock, settings.MAX_REQUESTS_PER_MINUTE, deployment.sharedStore),
    backendFor: (visitor) => ({
      ...common,
      surface: visitor.isRequester ? forRequester(surface) : surface,
      mayWrite: visitor.mayWrite,
      principal: visitor.name,
      account: () => accountOf(visitor),
    }),
    asksForApproval: asksForApproval,
    store: deployment.counters,
    log,
    metrics,
  });
  return { ...server, url: `http://${host.includes(":") ? `[${host}]` : host}:${server.port}/mcp` };
}
