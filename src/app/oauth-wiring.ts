import { required } from "../auth/credentials.ts";
import { type Grant, oauthGrant } from "../auth/grant.ts";
import { clientCredentials, jwtBearerCredentials, passwordCredentials } from "../auth/grants.ts";
import { OauthClient, type SignInRequest } from "../auth/oauth-client.ts";
import { mustLogIn, savedLoginCredentials } from "../auth/saved-login.ts";
import { TokenStore } from "../auth/token-store.ts";
import type { Account } from "../features/account.ts";
import { ANONYMOUS, accountFor, connectionTo, likelyCauses, type Site } from "./deployment.ts";

export function oauthClientFor(site: Site, grant: Grant): OauthClient {
  // Without cookies, as a session left by one person's token request must not colour the next one's.
  const send: SignInRequest = async (path, { form, params }) => {
    const body =
      form === undefined ? undefined : { contentType: "application/x-www-form-urlencoded", content: form };
    const { result } = await connectionTo(site, ANONYMOUS).request({
      method: body ? "POST" : "GET",
      path,
      params,
      body,
      isSignIn: true,
    });
    return result as Awaited<ReturnType<SignInRequest>>;
  };
  return new OauthClient(site.settings, grant, send, site.clock, likelyCauses(site));
}

/** Each `login` may be another person, so it gets fresh caches and sessions. Unsettled writes carry over. */
function personalAccount(site: Site, client: OauthClient): () => Promise<Account> {
  const store = new TokenStore(site.configFolder, site.settings);
  const command = site.loginCommand;
  let current: { loginId: string; account: Account } | undefined;
  return async () => {
    const loginId = (await store.load())?.login_id;
    if (!loginId) throw mustLogIn("Nobody is signed in to this instance.", command);
    if (current?.loginId !== loginId) {
      const credentials = savedLoginCredentials(loginId, {
        store,
        client,
        clock: site.clock,
        log: site.log,
        command,
      });
      current = { loginId, account: accountFor(site, credentials, { writes: current?.account.writes }) };
    }
    return current.account;
  };
}

export function oauthAccount(site: Site): () => Promise<Account> {
  const { settings, clock } = site;
  const grant = oauthGrant(settings);
  const client = oauthClientFor(site, grant);
  if (grant === "authorization_code") return personalAccount(site, client);
  const credentials = {
    client_credentials: () => clientCredentials(settings, client, clock),
    password: () => passwordCredentials(settings, client, clock),
    jwt_bearer: () =>
      jwtBearerCredentials(settings, client, clock)(required(settings, "USERNAME", "the jwt_bearer grant")),
  }[grant]();
  const account = Promise.resolve(accountFor(site, credentials));
  return () => account;
}
