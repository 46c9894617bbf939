import type { IncomingMessage } from "node:http";
import {
  bearerAuthChallengeResponse,
  buildOAuthProtectedResourceMetadata,
  getOAuthProtectedResourceMetadataUrl,
  OAuthError,
  OAuthErrorCode,
  type OAuthMetadata,
} from "@modelcontextprotocol/server";
import { SCOPES } from "../../../auth/identity-provider.ts";
import { TokenRefused, type VerifyToken, type Visitor } from "../../../auth/visitor.ts";
import { isLoopback } from "../../../config/instance-url.ts";
import { Failure } from "../../../core/failure.ts";
import { HttpRefusal } from "./refusal.ts";

export const METADATA_PATH = "/.well-known/oauth-protected-resource";
const REALM = 'realm="servicenow-mcp"';

/** How callers prove who they are. With no `verify`, anyone who can connect is let in. */
export interface Access {
  verify?: VerifyToken;
  /** Accepts the token that opens only `/metrics`. */
  verifyScraper?: VerifyToken;
  oauth?: {
    publicUrl: string;
    issuer: string;
    scopePrefix: string;
    /** What a first sign-in asks for. The write scope is asked for by the first write. */
    firstScopes: string[];

    ready(): Promise<unknown>;
  };
}

const scopeNames = ({ oauth }: Access, scopes = oauth?.firstScopes ?? []) =>
  scopes.map((scope) => (oauth?.scopePrefix ?? "") + scope);

const resourceUrl = (publicUrl: string) => new URL(`${publicUrl}/mcp`);

export const resourceMetadata = (access: Access) =>
  access.oauth && {
    ...buildOAuthProtectedResourceMetadata({
      // The helper reads only the issuer.
      oauthMetadata: { issuer: access.oauth.issuer } as OAuthMetadata,
      resourceServerUrl: resourceUrl(access.oauth.publicUrl),
      resourceName: "ServiceNow incidents",
      scopesSupported: scopeNames(access),
      // The settings have checked it, and allow plain HTTP on more loopback addresses than the helper does.
      dangerouslyAllowInsecureIssuerUrl: true,
    }),
    bearer_methods_supported: ["header"],
  };

function challenge(
  access: Access,
  code: OAuthErrorCode,
  description: string,
  scopes?: string[],
): HttpRefusal {
  const { status, headers } = bearerAuthChallengeResponse(
    new OAuthError(code, description),
    access.oauth && {
      requiredScopes: scopeNames(access, scopes),
      resourceMetadataUrl: getOAuthProtectedResourceMetadataUrl(resourceUrl(access.oauth.publicUrl)),
    },
  );
  const header = String(headers.get("www-authenticate")).replace("Bearer ", `Bearer ${REALM}, `);
  return new HttpRefusal(status, code, description, { "www-authenticate": header });
}

/** RFC 6750 gives a request with no token a challenge with no error code, which the SDK's helper cannot write. */
function needsToken(access: Access): HttpRefusal {
  const { status, message, headers } = challenge(
    access,
    OAuthErrorCode.InvalidToken,
    "A bearer token is needed",
  );
  return new HttpRefusal(status, "unauthorized", message, {
    "www-authenticate": String(headers["www-authenticate"]).replace(/, error(_description)?="[^"]*"/g, ""),
  });
}

export async function identify(access: Access, authorization: string | undefined): Promise<Visitor> {
  if (!access.verify) return { mayRead: true, mayWrite: true };
  const token = /^bearer +(\S+)$/i.exec(authorization ?? "")?.[1];
  if (!token) throw needsToken(access);
  const visitor = await access.verify(token).catch((error) => {
    if (error instanceof TokenRefused) throw challenge(access, OAuthErrorCode.InvalidToken, error.message);
    throw error instanceof Failure
      ? new HttpRefusal(503, "unavailable", error.message, { "retry-after": "5" })
      : error;
  });
  if (!visitor.mayRead)
    throw challenge(access, OAuthErrorCode.InsufficientScope, `The token lacks the scope ${SCOPES.read}`);
  return visitor;
}

export const lacksWriteScope = (access: Access) =>
  challenge(access, OAuthErrorCode.InsufficientScope, `The token lacks the scope ${SCOPES.write}`, [
    SCOPES.read,
    SCOPES.write,
  ]);

/** Metrics are open on loopback. A request that a proxy on this machine has passed on needs a token like any other. */
export async function assertMayScrape(access: Access, { socket, headers }: IncomingMessage): Promise<void> {
  const addresses = [socket.remoteAddress?.replace("::ffff:", ""), headers.host?.replace(/:\d+$/, "")];
  const isForwarded = headers.forwarded || headers["x-forwarded-for"];
  if (!isForwarded && addresses.every((address = "") => isLoopback(address))) return;
  const verify = access.verifyScraper ?? access.verify;
  if (!verify) throw needsToken({});
  await identify({ verify }, headers.authorization);
}
