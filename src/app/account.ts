import { authType, fixedCredentials } from "../auth/credentials.ts";
import type { Account } from "../features/account.ts";
import { accountFor, type Site } from "./deployment.ts";

/** Gives the account that the settings sign in as. */
export async function configuredAccount(site: Site): Promise<() => Promise<Account>> {
  const type = authType(site.settings);
  if (type === "oauth") return (await import("./oauth-wiring.ts")).oauthAccount(site);
  const account = Promise.resolve(accountFor(site, fixedCredentials(site.settings, type)));
  return () => account;
}
