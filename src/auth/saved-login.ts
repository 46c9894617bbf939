import { type Clock, SECOND } from "../core/clock.ts";
import { Failure, failedWith } from "../core/failure.ts";
import type { Credentials } from "./credentials.ts";
import type { OauthClient, Tokens } from "./oauth-client.ts";
import { renewingCredentials } from "./renewing.ts";
import type { SavedLogin, TokenStore } from "./token-store.ts";

const WORTH_USING = 5 * SECOND;

/** The server never prompts, so it tells the model what the person must do. */
export const mustLogIn = (why: string, command: string) =>
  new Failure("unauthorized", `${why} Ask the person to run this in a terminal, then call again: ${command}`);

export const savedForm = ({ access, refresh, expiresAt }: Tokens) => ({
  access_token: access,
  ...(refresh && { refresh_token: refresh }),
  expires_at: expiresAt,
});

/** The tokens of one `login`, renewed in step with any other process that shares them. */
export function savedLoginCredentials(
  loginId: string,
  parts: { store: TokenStore; client: OauthClient; clock: Clock; command: string },
): Credentials {
  const { store, client, clock, command } = parts;
  const load = async () => {
    const saved = await store.load();
    if (saved?.login_id !== loginId) throw mustLogIn("The sign-in has ended.", command);
    return saved;
  };
  const asTokens = (saved: SavedLogin): Tokens => ({
    access: saved.access_token,
    expiresAt: saved.expires_at,
  });
  const isUsable = (saved: SavedLogin, stale?: string) =>
    saved.access_token !== stale && saved.expires_at - clock.now() > WORTH_USING;

  async function refresh(stale: string | undefined): Promise<Tokens> {
    const saved = await load();
    if (isUsable(saved, stale)) return asTokens(saved);
    if (!saved.refresh_token)
      throw mustLogIn("The sign-in has expired, and the instance gave no way to renew it.", command);
    const tokens = await client
      .request("refresh_token", { refresh_token: saved.refresh_token })
      .catch((error) => {
        throw failedWith(error, "unauthorized")
          ? mustLogIn("The sign-in has expired or was revoked.", command)
          : error;
      });
    await store.update({ ...saved, ...savedForm(tokens) });
    return tokens;
  }

  async function obtain(stale: string | undefined): Promise<Tokens> {
    const saved = await load();
    return isUsable(saved, stale) ? asTokens(saved) : store.locked(() => refresh(stale));
  }
  return renewingCredentials(obtain, clock, `Ask the person to sign in again: ${command}`);
}
