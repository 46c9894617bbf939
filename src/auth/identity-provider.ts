import { createRemoteJWKSet, customFetch, errors, type JWTPayload, jwtVerify } from "jose";
import { isLoopback } from "../config/instance-url.ts";
import { SECOND } from "../core/clock.ts";
import { Failure } from "../core/failure.ts";
import { TokenRefused, type VerifyToken } from "./visitor.ts";

export const SCOPES = { read: "incidents.read", write: "incidents.write", request: "incidents.request" };

const ALGORITHMS = ["RS256", "RS384", "RS512", "PS256", "PS384", "PS512", "ES256", "ES384", "ES512", "EdDSA"];
const TIMEOUT = 5 * SECOND;
const REFETCH_EVERY = 5 * SECOND;

type Keys = ReturnType<typeof createRemoteJWKSet>;

interface Provider {
  issuer: string;
  audience: string;
  userClaim: string;
  fetch(url: string, init: RequestInit): Promise<Response>;
}

const unreachable = () =>
  new Failure(
    "unavailable",
    "The identity provider's keys cannot be fetched. Check SERVICENOW_OIDC_ISSUER and the network.",
  );

/** The MCP specification lets a provider offer either OpenID discovery or RFC 8414. */
async function fetchMetadata({ issuer, fetch }: Provider) {
  const { origin, pathname } = new URL(issuer);
  const path = pathname.replace(/\/$/, "");
  for (const place of [
    `${path}/.well-known/openid-configuration`,
    `/.well-known/oauth-authorization-server${path}`,
  ]) {
    const response = await fetch(origin + place, {
      redirect: "manual",
      signal: AbortSignal.timeout(TIMEOUT),
    });
    if (response.ok) return (await response.json()) as { issuer?: string; jwks_uri?: string };
    await response.body?.cancel();
  }
  throw unreachable();
}

async function discoverKeys(provider: Provider): Promise<Keys> {
  const { issuer, fetch } = provider;
  const metadata = await fetchMetadata(provider);
  if (metadata.issuer !== issuer)
    throw new Failure(
      "config",
      "SERVICENOW_OIDC_ISSUER is not exactly the issuer that the provider's metadata names.",
    );
  const address = new URL(metadata.jwks_uri ?? "");
  if (address.protocol !== "https:" && !isLoopback(address.hostname)) throw unreachable();
  const keys = createRemoteJWKSet(address, { timeoutDuration: TIMEOUT, [customFetch]: fetch });
  await keys.reload();
  return keys;
}

function refusal(error: unknown): Error {
  if (error instanceof errors.JWTExpired) return new TokenRefused("The token has expired");
  if (error instanceof errors.JWTClaimValidationFailed)
    return new TokenRefused(`The token's ${error.claim} claim is not what this server accepts`);
  if (error instanceof errors.JWSSignatureVerificationFailed || error instanceof errors.JWKSNoMatchingKey)
    return new TokenRefused("The token's signature is not the provider's");
  const isMalformed = [
    errors.JWSInvalid,
    errors.JWTInvalid,
    errors.JOSEAlgNotAllowed,
    errors.JOSENotSupported,
    errors.JWKSMultipleMatchingKeys,
  ].some((kind) => error instanceof kind);
  return isMalformed ? new TokenRefused("The token is not a JWT signed in an accepted way") : unreachable();
}

/** The standard claim is `scope`. Entra ID uses `scp` with spaces between scopes, and Okta `scp` as an array. */
const scopesOf = ({ scope, scp }: JWTPayload) =>
  [scope, scp].flat().flatMap((value) => (typeof value === "string" ? value.split(" ") : []));

/** Checks tokens that the company's identity provider issued for this server. */
export function identityProvider(provider: Provider): { verify: VerifyToken; ready(): Promise<unknown> } {
  const { issuer, audience, userClaim } = provider;
  let keys: Promise<Keys> | undefined;
  const discovered = () => {
    keys ??= discoverKeys(provider).catch((error) => {
      keys = undefined;
      throw error instanceof Failure ? error : unreachable();
    });
    return keys;
  };
  // A token under an unknown key may follow a rotation. Made-up ones must not flood the provider.
  let refetched: { at: number; done: Promise<void> } | undefined;
  const refetch = (known: Keys) => {
    if (!refetched || performance.now() - refetched.at > REFETCH_EVERY)
      refetched = { at: performance.now(), done: known.reload() };
    return refetched.done;
  };
  const verify: VerifyToken = async (token) => {
    const options = { issuer, audience, algorithms: ALGORITHMS, requiredClaims: ["exp"], clockTolerance: 5 };
    const known = await discovered();
    const { payload } = await jwtVerify(token, known, options)
      .catch(async (error) => {
        if (!(error instanceof errors.JWKSNoMatchingKey)) throw error;
        await refetch(known);
        return jwtVerify(token, known, options);
      })
      .catch((error) => {
        throw refusal(error);
      });
    const name = payload[userClaim];
    if (typeof name !== "string" || name.trim() === "")
      throw new TokenRefused("The token lacks the claim that names the user");
    if (userClaim === "email" && payload.email_verified === false)
      throw new TokenRefused("The token's email is not verified");
    const scopes = scopesOf(payload);
    const mayWrite = scopes.includes(SCOPES.write);
    const mayRead = mayWrite || scopes.includes(SCOPES.read);
    if (!mayRead && scopes.includes(SCOPES.request))
      return { name, mayRead: true, mayWrite: true, isRequester: true };
    return { name, mayWrite, mayRead };
  };
  const ready = async () => {
    const known = await discovered();
    if (!known.fresh) await known.reload().catch(() => Promise.reject(unreachable()));
  };
  return { verify, ready };
}
