import { randomBytes } from "node:crypto";
import type { OauthClient } from "./client.ts";
import { ExpiringMap } from "./expiring-map.ts";

const DEFAULT_ACCESS_SECONDS = 1_800;
const REFRESH_MS = 100 * 86_400_000;
const CODE_MS = 60_000;
const MAX_REMEMBERED_SECRETS = 1_000;

/** One sign-in of a user through a client. Its access tokens stand or fall with it. */
export interface Grant {
  client: OauthClient;
  userName: string;
  refreshToken?: string;
  newestAccess?: AccessToken;
  isRevoked?: boolean;
}

interface AccessToken {
  token: string;
  expiresAt: number;
}

interface Consent {
  client: OauthClient;
  userName: string;
  challenge?: string;
  state?: string;
}

/** The registered clients and all that has been issued to them. */
export class OauthStore {
  readonly clients = new Map<string, OauthClient>();
  readonly issuedSecrets: string[] = [];
  readonly #now: () => number;
  readonly #accessTokens: ExpiringMap<Grant>;
  readonly #refreshTokens: ExpiringMap<Grant>;
  readonly #codes: ExpiringMap<Consent>;
  readonly #usedJwtIds: ExpiringMap<true>;
  readonly #newestGrants = new Map<string, Grant>();

  constructor(now: () => number) {
    this.#now = now;
    this.#accessTokens = new ExpiringMap(now);
    this.#refreshTokens = new ExpiringMap(now);
    this.#codes = new ExpiringMap(now);
    this.#usedJwtIds = new ExpiringMap(now);
  }

  issueCode(consent: Consent): string {
    const code = this.#newSecret();
    this.#codes.set(code, consent, this.#now() + CODE_MS);
    return code;
  }

  takeCode(code: string): Consent | undefined {
    const consent = this.#codes.get(code);
    this.#codes.delete(code);
    return consent;
  }

  /** False if the id has been seen. It is kept only while its assertion could be replayed. */
  spendJwtId(client: OauthClient, jwtId: string, expiresAt: number): boolean {
    const key = JSON.stringify([client.id, jwtId]);
    if (this.#usedJwtIds.get(key)) return false;
    this.#usedJwtIds.set(key, true, expiresAt);
    return true;
  }

  openGrant(client: OauthClient, userName: string, options: { refreshable: boolean; reuse: boolean }): Grant {
    const key = JSON.stringify([client.id, userName, options.refreshable]);
    const newest = this.#newestGrants.get(key);
    if (options.reuse && newest && this.liveAccess(newest)) return newest;
    const grant = { client, userName };
    if (options.refreshable) this.replaceRefreshToken(grant);
    this.#newestGrants.set(key, grant);
    return grant;
  }

  replaceRefreshToken(grant: Grant): void {
    if (grant.refreshToken) this.#refreshTokens.delete(grant.refreshToken);
    grant.refreshToken = this.#newSecret();
    this.#refreshTokens.set(grant.refreshToken, grant, this.#now() + REFRESH_MS);
  }

  issueAccess(grant: Grant): AccessToken {
    const token = this.#newSecret();
    const expiresAt = this.#now() + (grant.client.accessSeconds ?? DEFAULT_ACCESS_SECONDS) * 1_000;
    this.#accessTokens.set(token, grant, expiresAt);
    grant.newestAccess = { token, expiresAt };
    return grant.newestAccess;
  }

  liveAccess({ newestAccess }: Grant): AccessToken | undefined {
    return newestAccess && this.grantOfAccess(newestAccess.token) ? newestAccess : undefined;
  }

  grantOfAccess(token: string): Grant | undefined {
    const grant = this.#accessTokens.get(token);
    return grant?.isRevoked ? undefined : grant;
  }

  grantOfRefresh(token: string): Grant | undefined {
    return this.#refreshTokens.get(token);
  }

  revoke(token: string): void {
    const grant = this.grantOfRefresh(token);
    if (grant) grant.isRevoked = true;
    this.#refreshTokens.delete(token);
    this.#accessTokens.delete(token);
  }

  revokeEvery(kind: "access" | "all"): void {
    this.#accessTokens.clear();
    if (kind === "all") this.#refreshTokens.clear();
  }

  #newSecret(): string {
    const secret = randomBytes(64).toString("base64url");
    if (this.issuedSecrets.push(secret) > MAX_REMEMBERED_SECRETS) this.issuedSecrets.shift();
    return secret;
  }
}
