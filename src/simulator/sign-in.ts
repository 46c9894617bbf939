import type { LoggedRequest } from "./api/call.ts";
import type { Account, Instance } from "./instance.ts";

const TABLE_API = /^\/api\/now\/(?:v\d\/)?table\//;

interface Caller {
  account: Account;
  isOutOfScope?: boolean;
}

function proofOf({ headers }: LoggedRequest, scheme: "basic" | "bearer"): string | undefined {
  const [given, proof] = (headers.authorization ?? "").split(" ");
  return given?.toLowerCase() === scheme ? proof : undefined;
}

function basicPair(request: LoggedRequest): [userName: string, password: string] {
  const decoded = Buffer.from(proofOf(request, "basic") ?? "", "base64").toString();
  const [userName = "", ...rest] = decoded.split(":");
  return [userName, rest.join(":")];
}

function byPassword({ accounts, behaviours }: Instance, request: LoggedRequest): Caller | undefined {
  const [userName, password] = basicPair(request);
  const account = accounts.get(userName);
  if (account?.credentials.password !== password) return undefined;
  const isAllowed = behaviours.basicAuth === "allowed" || account.roles.includes("snc_basic_auth_api_access");
  return isAllowed ? { account } : undefined;
}

function byToken({ accounts, fixedTokens, oauth }: Instance, request: LoggedRequest): Caller | undefined {
  const token = proofOf(request, "bearer") ?? "";
  const grant = oauth.grantOfAccess(token);
  const account = grant ? accounts.get(grant.userName) : fixedTokens.get(token);
  return account && { account, isOutOfScope: grant?.client.securelyScoped };
}

function byApiKey({ apiKeys, behaviours }: Instance, { headers, path }: LoggedRequest): Caller | undefined {
  const account = apiKeys.get(headers["x-sn-apikey"] ?? "");
  return account && (behaviours.apiKeyCovers === "all" || TABLE_API.test(path)) ? { account } : undefined;
}

/** Who an API request is from. Changes nothing, since a fault may yet keep it from the instance. */
export function identify(instance: Instance, request: LoggedRequest): Caller | undefined {
  const caller = byPassword(instance, request) ?? byToken(instance, request) ?? byApiKey(instance, request);
  return caller?.account.isLocked ? undefined : caller;
}

/** Checks a password, and counts the attempt towards a lockout. */
export function tryPassword(instance: Instance, userName: string, password: string): Account | undefined {
  const account = instance.accounts.get(userName);
  if (!account || account.isLocked) return undefined;
  if (password === account.credentials.password) {
    account.wrongPasswords = 0;
    return account;
  }
  account.isLocked = ++account.wrongPasswords >= instance.behaviours.lockoutAfter;
  return undefined;
}

export function countBasicAttempt(instance: Instance, request: LoggedRequest): void {
  tryPassword(instance, ...basicPair(request));
}

export function isLocked(instance: Instance, userName: string): boolean {
  return instance.accounts.get(userName)?.isLocked ?? false;
}
