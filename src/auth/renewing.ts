import { type Clock, MINUTE, SECOND } from "../core/clock.ts";
import { Failure, failedWith } from "../core/failure.ts";
import type { AuthHeaders, Credentials } from "./credentials.ts";
import type { Tokens } from "./oauth-client.ts";

const RENEW_AHEAD = MINUTE;
const TOO_SHORT = 2 * SECOND;
/** One call makes several requests; they need not each be refused anew. */
const REMEMBER_REFUSAL = 30 * SECOND;

/** `stale` is the access token that must not come back. */
export type ObtainTokens = (stale: string | undefined) => Promise<Tokens>;

/** A bearer token that is renewed early, once for all concurrent requests, and once more after a 401. */
export function renewingCredentials(obtain: ObtainTokens, clock: Clock, advice: string): Credentials {
  let current: (Tokens & { renewAt: number }) | undefined;
  let renewal: Promise<string> | undefined;
  let refusal: { failure: Failure; until: number } | undefined;

  async function fetchToken(): Promise<string> {
    if (refusal && clock.now() < refusal.until) throw refusal.failure;
    try {
      let tokens = await obtain(current?.access);
      // An instance may hand back the live token until the moment that it expires.
      if (tokens.access === current?.access && tokens.expiresAt - clock.now() < TOO_SHORT) {
        await clock.sleep(Math.max(0, tokens.expiresAt - clock.now()) + SECOND);
        tokens = await obtain(tokens.access);
      }
      current = {
        ...tokens,
        renewAt: tokens.expiresAt - Math.min(RENEW_AHEAD, (tokens.expiresAt - clock.now()) / 2),
      };
      return tokens.access;
    } catch (error) {
      if (failedWith(error, "unauthorized"))
        refusal = { failure: error, until: clock.now() + REMEMBER_REFUSAL };
      throw error;
    }
  }

  function renew(): Promise<string> {
    renewal ??= fetchToken().finally(() => {
      renewal = undefined;
    });
    return renewal;
  }

  async function token(): Promise<string> {
    if (current && clock.now() < current.renewAt) return current.access;
    return renew().catch((error) => {
      // Renewing early is a precaution: while the old token lasts, its failure is no reason to fail a call.
      if (error instanceof Failure && current && clock.now() < current.expiresAt) return current.access;
      throw error;
    });
  }

  const bearing = (access: string | undefined): AuthHeaders => ({ authorization: `Bearer ${access}` });
  return {
    advice,
    headers: async () => bearing(await token()),
    async renew(refused) {
      if (refused.authorization === bearing(current?.access).authorization) await renew();
    },
  };
}
