import { authType, fixedCredentials } from "../auth/credentials.ts";
import type { Account } from "../features/account.ts";
import { accountFor, type Deployment } from "./deployment.ts";

/** Gives the account that the settings sign in as. */
export async function configuredAccount(deployment: Deployment): Promise<() => Promise<Account>> {
  const type = authType(deployment.settings);
  if (type === "oauth") return (await import("./oauth-wiring.ts")).oauthAccount(deployment);
  const account = Promise.resolve(accountFor(deployment, fixedCredentials(deployment.settings, type)));
  return () => account;
}
