import { createPrivateKey, type KeyObject, randomUUID } from "node:crypto";
import { SignJWT } from "jose/jwt/sign";
import type { Settings } from "../config/schema.ts";
import { readSettingFile } from "../config/setting-file.ts";
import { type Clock, SECOND } from "../core/clock.ts";
import { Failure } from "../core/failure.ts";
import { type Credentials, required } from "./credentials.ts";
import { LockoutGuard } from "./lockout-guard.ts";
import type { OauthClient } from "./oauth-client.ts";
import { renewingCredentials } from "./renewing.ts";

const ASSERTION_SECONDS = 120;
const ALGORITHMS: Record<string, string> = {
  rsa: "RS256",
  prime256v1: "ES256",
  secp384r1: "ES384",
  secp521r1: "ES512",
};

const TOKEN_REFUSED =
  "The instance refused a token that it had just issued. Check that the account is active, and that no API access policy excludes OAuth.";

export function clientCredentials(settings: Settings, client: OauthClient, clock: Clock): Credentials {
  required(settings, "CLIENT_SECRET", "the client_credentials grant");
  return renewingCredentials(() => client.request("client_credentials"), clock, TOKEN_REFUSED);
}

export function passwordCredentials(settings: Settings, client: OauthClient, clock: Clock): Credentials {
  const owner = {
    username: required(settings, "USERNAME", "the password grant"),
    password: required(settings, "PASSWORD", "the password grant"),
  };
  const guard = new LockoutGuard(clock);
  return renewingCredentials(
    () => guard.admit(true)(() => client.request("password", owner)),
    clock,
    TOKEN_REFUSED,
  );
}

function signingKey(settings: Settings): { key: KeyObject; alg: string; kid: string } {
  const path = required(settings, "JWT_KEY_FILE", "the jwt_bearer grant");
  const kid = required(settings, "JWT_KEY_ID", "the jwt_bearer grant");
  const pem = readSettingFile("SERVICENOW_JWT_KEY_FILE", path);
  const unusable = new Failure(
    "config",
    `${path} (SERVICENOW_JWT_KEY_FILE) must be an unencrypted PEM private key: RSA of 2048 bits or more, or EC.`,
  );
  let key: KeyObject;
  try {
    key = createPrivateKey(pem);
  } catch {
    throw unusable;
  }
  const { namedCurve, modulusLength = 2048 } = key.asymmetricKeyDetails ?? {};
  const alg = ALGORITHMS[namedCurve ?? key.asymmetricKeyType ?? ""];
  if (!alg || modulusLength < 2048) throw unusable;
  return { key, alg, kid };
}

/** The JWT bearer grant (RFC 7523): we sign an assertion that names a user, and get that user's token. */
export function jwtBearerCredentials(
  settings: Settings,
  client: OauthClient,
  clock: Clock,
): (subject: string) => Credentials {
  const { key, alg, kid } = signingKey(settings);
  const obtain = async (sub: string) => {
    const iat = Math.floor(clock.now() / SECOND);
    const claims = {
      iss: client.clientId,
      aud: client.clientId,
      sub,
      iat,
      exp: iat + ASSERTION_SECONDS,
      jti: randomUUID(),
    };
    const assertion = await new SignJWT(claims).setProtectedHeader({ alg, kid, typ: "JWT" }).sign(key);
    return client.request("urn:ietf:params:oauth:grant-type:jwt-bearer", { assertion });
  };
  return (subject) => renewingCredentials(() => obtain(subject), clock, TOKEN_REFUSED);
}
