import { createHash } from "node:crypto";
import { type Answer, JSON_TYPE } from "../api/call.ts";
import type { Account, Instance } from "../instance.ts";
import { isLocked, tryPassword } from "../sign-in.ts";
import { assertedAccount } from "./assertion.ts";
import type { GrantType, OauthClient } from "./client.ts";
import type { Fields, OauthRequest } from "./request.ts";
import type { Grant } from "./store.ts";

type Identify = (instance: Instance, client: OauthClient, form: Fields) => Account | undefined;

const applicationUser: Identify = ({ behaviours, accounts }, { secret, userName = "" }) =>
  behaviours.clientCredentialsEnabled && secret ? accounts.get(userName) : undefined;

const passwordOwner: Identify = (instance, _client, { username = "", password = "" }) =>
  tryPassword(instance, username, password);

function provesChallenge(verifier = "", challenge: string): boolean {
  const isWellFormed = /^[\w.~-]{43,128}$/.test(verifier);
  return isWellFormed && createHash("sha256").update(verifier).digest("base64url") === challenge;
}

const consentingUser: Identify = ({ oauth, accounts }, client, form) => {
  const consent = oauth.takeCode(form.code ?? "");
  if (consent?.client.id !== client.id || form.redirect_uri !== consent.client.redirectUri) return undefined;
  if (form.state !== consent.state) return undefined;
  if (consent.challenge && !provesChallenge(form.code_verifier, consent.challenge)) return undefined;
  return accounts.get(consent.userName);
};

const assertedUser: Identify = (instance, client, form) =>
  assertedAccount(instance, client, form.assertion ?? "");

const FLOWS = new Map<string | undefined, { type: GrantType; identify: Identify; refreshable: boolean }>([
  ["client_credentials", { type: "client_credentials", identify: applicationUser, refreshable: false }],
  ["password", { type: "password", identify: passwordOwner, refreshable: true }],
  ["authorization_code", { type: "authorization_code", identify: consentingUser, refreshable: true }],
  [
    "urn:ietf:params:oauth:grant-type:jwt-bearer",
    { type: "jwt_bearer", identify: assertedUser, refreshable: false },
  ],
]);

/** An instance does not say which part of a request was wrong. */
function denied(description = "access_denied"): Answer {
  const body = JSON.stringify({ error_description: description, error: "server_error" });
  return { status: 401, headers: JSON_TYPE, body };
}

function tokens({ oauth, behaviours, now }: Instance, grant: Grant): Answer {
  const { token, expiresAt } =
    (behaviours.reusesLiveToken && oauth.liveAccess(grant)) || oauth.issueAccess(grant);
  const body = JSON.stringify({
    access_token: token,
    refresh_token: grant.refreshToken,
    scope: "useraccount",
    token_type: "Bearer",
    // A new 1800-second token is reported as 1799.
    expires_in: Math.max(0, Math.ceil((expiresAt - now()) / 1_000) - 1),
  });
  return { status: 200, headers: JSON_TYPE, body };
}

function refresh(instance: Instance, client: OauthClient, token: string): Answer {
  const grant = instance.oauth.grantOfRefresh(token);
  if (grant?.client.id !== client.id || isLocked(instance, grant.userName)) return denied();
  if (instance.behaviours.rotatesRefreshTokens) instance.oauth.replaceRefreshToken(grant);
  return tokens(instance, grant);
}

export function issueTokens({ instance, method, form }: OauthRequest): Answer {
  const client = instance.oauth.clients.get(form.client_id ?? "");
  if (method !== "POST" || !client || (client.secret && client.secret !== form.client_secret))
    return denied();
  if (form.grant_type === "refresh_token") return refresh(instance, client, form.refresh_token ?? "");
  const flow = FLOWS.get(form.grant_type);
  if (!flow || !client.grants.includes(flow.type)) return denied();
  const account = flow.identify(instance, client, form);
  if (!account || account.isLocked) return denied();
  if (flow.type === "jwt_bearer" && account.roles.includes("admin")) {
    return denied("Grant access token to admin is not allowed");
  }
  const grant = instance.oauth.openGrant(client, account.credentials.username, {
    refreshable: flow.refreshable && Boolean(client.secret),
    reuse: instance.behaviours.reusesLiveToken,
  });
  return tokens(instance, grant);
}
