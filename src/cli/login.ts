import { randomUUID } from "node:crypto";
import { createServer } from "node:http";
import { createInterface } from "node:readline";
import type { Deployment } from "../app/deployment.ts";
import { oauthAccount, oauthClientFor } from "../app/oauth-wiring.ts";
import { authType } from "../auth/credentials.ts";
import { oauthGrant } from "../auth/grant.ts";
import { savedForm } from "../auth/saved-login.ts";
import { TokenStore } from "../auth/token-store.ts";
import { isLoopback } from "../config/instance-url.ts";
import type { Settings } from "../config/schema.ts";
import { MINUTE } from "../core/clock.ts";
import { Failure, orFailure } from "../core/failure.ts";
import { describeMe } from "../instance/identity.ts";
import { printToStderr } from "../output/terminal.ts";

const PATIENCE = 10 * MINUTE;

/** The address to which the browser was sent back, from our own port or pasted by the person. */
function awaitReturn(redirect: URL, state: string, whenListening: () => void): Promise<URL> {
  const server = createServer();
  const pasted = createInterface({ input: process.stdin });
  let timer: NodeJS.Timeout | undefined;
  const returned = new Promise<URL>((resolve, reject) => {
    const accept = (address: string) => {
      const url = URL.canParse(address, redirect.href) ? new URL(address, redirect) : undefined;
      const isOurs = url?.pathname === redirect.pathname && url.searchParams.get("state") === state;
      if (isOurs) resolve(url);
      return isOurs;
    };
    server.on("request", (request, response) => {
      const isOurs = accept(request.url ?? "");
      response.writeHead(isOurs ? 200 : 400, {
        "content-type": "text/plain; charset=utf-8",
        connection: "close",
      });
      response.end(
        isOurs
          ? "You can close this tab, and go back to the terminal."
          : "This is not the sign-in that the terminal is waiting for.",
      );
    });
    pasted.on("line", (line) => {
      if (line.trim() && !accept(line.trim()))
        printToStderr(
          "That is not the address from this sign-in: its state differs. Paste the whole address.",
        );
    });
    timer = setTimeout(() => reject(new Failure("timeout", "Nobody signed in within 10 minutes.")), PATIENCE);
    server.once("error", (error: NodeJS.ErrnoException) => {
      printToStderr(
        `Cannot listen on ${redirect.host} (${error.code}), so you will have to paste the address.`,
      );
      whenListening();
    });
    if (redirect.protocol === "http:" && isLoopback(redirect.hostname))
      server.listen(Number(redirect.port || 80), redirect.hostname.replace(/[[\]]/g, ""), whenListening);
    else whenListening();
  });
  return returned.finally(() => {
    clearTimeout(timer);
    pasted.close();
    process.stdin.unref?.();
    server.close();
    // Browsers open spare connections, which would keep the process alive.
    setTimeout(() => server.closeAllConnections(), 200).unref();
  });
}

export const usesBrowser = (settings: Settings) =>
  authType(settings) === "oauth" && oauthGrant(settings) === "authorization_code";

export async function logIn(deployment: Deployment, { browser }: { browser: boolean }) {
  const { settings } = deployment;
  if (!usesBrowser(settings)) {
    throw new Failure(
      "config",
      "These settings would not use a browser sign-in. Set SERVICENOW_CLIENT_ID and SERVICENOW_OAUTH_GRANT=authorization_code, or run `setup`.",
    );
  }
  const client = oauthClientFor(deployment, "authorization_code");
  const { state, url, finish } = await client.beginLogin();
  const returned = await awaitReturn(new URL(settings.REDIRECT_URI), state, () => {
    printToStderr(
      `Sign in at:\n\n${url}\n\nIf the browser is on another machine, it ends on a page that does not load. Paste that page's address here.`,
    );
    // The address is on the screen, so a browser that does not start costs nothing.
    if (browser)
      import("open")
        .then(({ default: open }) => open(url.href))
        .then(
          (child) => child.on("error", () => {}),
          () => {},
        );
  });
  const tokens = await finish(returned);
  const store = new TokenStore(deployment.configFolder, settings);
  const login = {
    version: 1 as const,
    instance: settings.INSTANCE_URL,
    client_id: client.clientId,
    login_id: randomUUID(),
    ...savedForm(tokens),
  };
  const place = await store.locked(() => store.create(login));
  const me = await orFailure((await oauthAccount(deployment)()).instance.identity());
  printToStderr(
    `Signed in${me && !(me instanceof Failure) ? ` as ${describeMe(me)}` : ""}. The tokens are in ${place}.`,
  );
  if (!tokens.refresh)
    printToStderr(
      "The instance gave no refresh token, so this lasts only until the access token expires. An application with a secret gets one.",
    );
}

export async function logOut(deployment: Deployment) {
  if (!deployment.settings.CLIENT_ID) {
    throw new Failure(
      "config",
      "These settings have no browser sign-in. To end an earlier one, set its SERVICENOW_CLIENT_ID.",
    );
  }
  const client = oauthClientFor(deployment, "authorization_code");
  const store = new TokenStore(deployment.configFolder, deployment.settings);
  await store.locked(async () => {
    const saved = await orFailure(store.load());
    if (!saved) return printToStderr("Nobody is signed in to this instance.");
    const tokens = saved instanceof Failure ? [] : [saved.refresh_token ?? [], saved.access_token].flat();
    const failure =
      saved instanceof Failure
        ? saved
        : await orFailure(Promise.all(tokens.map((token) => client.revoke(token))));
    const notRemoved = await orFailure(store.remove());
    if (notRemoved) {
      const revocation =
        failure instanceof Failure
          ? `The tokens were neither revoked nor deleted. ${failure.message}`
          : "The tokens are revoked, but were not deleted here.";
      const isSameCause = failure instanceof Failure && failure.message === notRemoved.message;
      throw new Failure(notRemoved.code, isSameCause ? revocation : `${revocation} ${notRemoved.message}`);
    }
    if (failure instanceof Failure) {
      throw new Failure(
        failure.code,
        `The tokens were deleted here, but not revoked; do that in ServiceNow, under Self-Service > My Connected Apps. ${failure.message}`,
      );
    }
    printToStderr("Signed out, and the tokens are revoked.");
  });
}
