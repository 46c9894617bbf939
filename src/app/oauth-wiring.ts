import { required } from "../auth/credentials.ts";
import { type Grant, oauthGrant } from "../auth/grant.ts";
import { clientCredentials, jwtBearerCredentials, passwordCredentials } from "../auth/grants.ts";
import { OauthClient, type SignInRequest } from "../auth/oauth-client.ts";
import { mustLogIn, savedLoginCredentials } from "../auth/saved-login.ts";
import { TokenStore } from "../auth/token-store.ts";
import type { Account } from "../features/account.ts";
import { ANONYMOUS, accountFor, connectionTo, type Deployment, likelyCauses } from "./deployment.ts";

export function oauthClientFor(deployment: Deployment, grant: Grant): OauthClient {
  // Without cookies, so that one person's token request never runs in another's session.
  const send: SignInRequest = async (path, { form, params }) => {
    const body =
      form === undefined ? undefined : { contentType: "application/x-www-form-urlencoded", content: form };
    const { result } = await connectionTo(deployment, ANONYMOUS).request({
      method: body ? "POST" : "GET",
      path,
      params,
      body,
      isSignIn: true,
    });
    return result as Awaited<ReturnType<SignInRequest>>;
  };
  return new OauthClient(deployment.settings, grant, send, deployment.clock, likelyCauses(deployment));
}

/** Each `login` may be another person, so it gets fresh caches and sessions. Unsettled writes carry over. */
function personalAccount(deployment: Deployment, client: OauthClient): () => Promise<Account> {
  const store = new TokenStore(deployment.configFolder, deployment.settings);
  const command = deployment.loginCommand;
  let current: { loginId: string; account: Account } | undefined;
  return async () => {
    const loginId = (await store.load())?.login_id;
    if (!loginId) throw mustLogIn("Nobody is signed in to this instance.", command);
    if (current?.loginId !== loginId) {
      const credentials = savedLoginCredentials(loginId, {
        store,
        client,
        clock: deployment.clock,
        log: deployment.log,
        command,
      });
      current = {
        loginId,
        account: accountFor(deployment, credentials, { writes: current?.account.writes }),
      };
    }
    return current.account;
  };
}

export function oauthAccount(deployment: Deployment): () => Promise<Account> {
  const { settings, clock } = deployment;
  const grant = oauthGrant(settings);
  const client = oauthClientFor(deployment, grant);
  if (grant === "authorization_code") return personalAccount(deployment, client);
  const credentials = {
    client_credentials: () => clientCredentials(settings, client, clock),
    password: () => passwordCredentials(settings, client, clock),
    jwt_bearer: () =>
      jwtBearerCredentials(settings, client, clock)(required(settings, "USERNAME", "the jwt_bearer grant")),
  }[grant]();
  const account = Promise.resolve(accountFor(deployment, credentials));
  return () => account;
}
