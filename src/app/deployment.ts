import type { Credentials } from "../auth/credentials.ts";
import type { Settings } from "../config/schema.ts";
import { type Clock, SECOND } from "../core/clock.ts";
import { fingerprint } from "../core/fingerprint.ts";
import type { Log } from "../core/log.ts";
import { type Account, createAccount } from "../features/account.ts";
import { Connection, type ConnectionOptions } from "../servicenow/connection.ts";
import { type Fetch, network } from "../servicenow/network.ts";
import type { SharedPause } from "../servicenow/pause.ts";
import type { Send } from "../servicenow/send.ts";

import type { WriteState } from "../writes/context.ts";
import { pauseIn, type Stores, storesFor } from "./stores.ts";

/** What the program takes from the machine that it runs on. Tests replace it. */
export interface Platform {
  clock: Clock;
  log: Log;
  /** The real network by default. */
  fetch?: Fetch;
  doubts?: string[];
  unusedProxyNote?: string;
  /** Where saved sign-ins are kept, and the command that makes one. */
  configFolder: string;
  loginCommand: string;
  /** Where state is kept unless a setting says otherwise. */
  stateFolder?: string;
  /** Keeps all state in memory, whatever the settings say. */
  isDemo?: boolean;
}

/** Valid settings, with the HTTP client and the stores that they call for. */
export interface Deployment extends Platform, Stores {
  settings: Settings;
  fetch: Fetch;
  send: Send;

  sharedLimit?: ConnectionOptions["sharedLimit"];
}

export const deploymentOf = (settings: Settings, platform: Platform): Deployment => ({
  ...platform,
  settings,
  ...(platform.fetch ? { fetch: platform.fetch, send: platform.fetch } : network(settings)),
  ...storesFor(settings, platform),
});

export const likelyCauses = ({ doubts = [] }: Deployment) =>
  doubts.map((doubt) => `Likely cause: ${doubt} `).join("");

export const ANONYMOUS: Credentials = {
  headers: () => Promise.resolve({}),
  advice: "Something in front of the instance demands a sign-in of its own.",
};

export function connectionTo(
  deployment: Deployment,
  credentials: Credentials,
  sharedPause?: SharedPause,
): Connection {
  const { settings, clock, log } = deployment;
  const send: Send = (url, outgoing) =>
    deployment.send(url, { ...outgoing, headers: { ...settings.HEADERS, ...outgoing.headers } });
  const gatewayAdvice =
    settings.BASE_PATH || settings.BROWSER_URL || settings.HEADERS
      ? " If the gateway wants a key of its own, check SERVICENOW_HEADERS."
      : "";
  return new Connection({
    origin: settings.INSTANCE_URL,
    browserUrl: settings.BROWSER_URL,
    credentials: { ...credentials, advice: likelyCauses(deployment) + credentials.advice + gatewayAdvice },
    timeoutMs: settings.TIMEOUT * SECOND,
    retries: settings.RETRIES,
    sharedLimit: deployment.sharedLimit,
    sharedPause,
    networkNote: settings.PROXY ? "The request went through SERVICENOW_PROXY." : deployment.unusedProxyNote,
    send,
    clock,
    log,
  });
}

/** `name` tells apart the people of a team server; `writes` carries the write cap over a new sign-in. */
export function accountFor(
  deployment: Deployment,
  credentials: Credentials,
  { name, writes }: { name?: string; writes?: WriteState } = {},
): Account {
  const { settings, clock, openStore, counters, sharedStore } = deployment;
  const owner = name ?? settings.USERNAME ?? "";
  const sharedPause =
    sharedStore && pauseIn(sharedStore, `pause-${fingerprint(settings.INSTANCE_URL, owner)}`);
  return createAccount(connectionTo(deployment, credentials, sharedPause), {
    settings,
    clock,
    openStore,
    counters,
    name: owner,
    writes,
  });
}
