import { createPublicKey, verify } from "node:crypto";
import { type Account, type Instance, tableOf } from "../instance.ts";
import type { OauthClient } from "./client.ts";

const CURVES: Record<string, string> = { 256: "prime256v1", 384: "secp384r1", 512: "secp521r1" };

function decode(part = ""): Record<string, unknown> {
  try {
    return { ...JSON.parse(Buffer.from(part, "base64url").toString()) };
  } catch {
    return {};
  }
}

function isSigned(assertion: string, { id, publicKey }: NonNullable<OauthClient["jwtKey"]>): boolean {
  // Node's decoder also takes padded and plain base64, which a JWT may not use.
  const [, header, claims, signature = ""] = /^([\w-]+)\.([\w-]+)\.([\w-]+)$/.exec(assertion) ?? [];
  const { alg, kid } = decode(header);
  const [, family, bits] = (typeof alg === "string" && /^(RS|ES)(256|384|512)$/.exec(alg)) || [];
  if (!bits || kid !== id) return false;
  const key = createPublicKey(publicKey);
  const suitsKey =
    family === "RS" ? key.asymmetricKeyType === "rsa" : key.asymmetricKeyDetails?.namedCurve === CURVES[bits];
  return (
    suitsKey &&
    verify(
      `sha${bits}`,
      Buffer.from(`${header}.${claims}`),
      { key, dsaEncoding: "ieee-p1363" },
      Buffer.from(signature, "base64url"),
    )
  );
}

/** The account that a valid JWT assertion names. Spends the assertion's `jti`. */
export function assertedAccount(
  instance: Instance,
  client: OauthClient,
  assertion: string,
): Account | undefined {
  if (!client.jwtKey || !isSigned(assertion, client.jwtKey)) return undefined;
  const { iss, aud, sub, exp, jti } = decode(assertion.split(".")[1]);
  if (iss !== client.id || ![aud].flat().includes(client.id) || typeof sub !== "string") return undefined;
  if (typeof exp !== "number" || exp * 1_000 <= instance.now()) return undefined;
  if (typeof jti !== "string" || !jti || !instance.oauth.spendJwtId(client, jti, exp * 1_000))
    return undefined;
  return tableOf(instance, "sys_user")
    .where(client.jwtKey.userField ?? "email", sub)
    .map((user) => instance.accounts.get(user.user_name ?? ""))
    .find(Boolean);
}
