import assert from "node:assert/strict";
import { test } from "node:test";
import { exportJWK, generateKeyPair, SignJWT } from "jose";
import { identityProvider } from "../../src/auth/identity-provider.ts";

test("a token under a key that the provider has just rotated in costs one refetch, and made-up keys no more", async () => {
  const issuer = "https://idp.invalid";
  const published = [];
  let fetches = 0;
  const fetch = async (url) => {
    if (!url.endsWith("/keys")) return Response.json({ issuer, jwks_uri: `${issuer}/keys` });
    fetches++;
    return Response.json({ keys: published });
  };
  const { verify } = identityProvider({ issuer, audience: "us", userClaim: "sub", fetch });
  async function tokenUnder(kid, isPublished) {
    const { publicKey, privateKey } = await generateKeyPair("ES256");
    if (isPublished) published.push({ ...(await exportJWK(publicKey)), kid });
    return new SignJWT({ iss: issuer, aud: "us", sub: "ana" })
      .setExpirationTime("1h")
      .setProtectedHeader({ alg: "ES256", kid })
      .sign(privateKey);
  }
  for (const kid of ["old", "new"]) assert.equal((await verify(await tokenUnder(kid, true))).name, "ana");
  await assert.rejects(verify(await tokenUnder("made-up", false)), /signature/);
  assert.equal(fetches, 2);
});
