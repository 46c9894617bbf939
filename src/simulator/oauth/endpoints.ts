import type { Answer, LoggedRequest } from "../api/call.ts";
import type { Instance } from "../instance.ts";
import { authorize } from "./authorize.ts";
import type { Fields, OauthRequest } from "./request.ts";
import { issueTokens } from "./token.ts";

/** Answers 200 whether or not the token was known. */
function revoke({ instance, method, query, form }: OauthRequest): Answer {
  instance.oauth.revoke((method === "GET" ? query : form).token ?? "");
  return { status: 200, headers: {} };
}

const ENDPOINTS = new Map([
  ["/oauth_token.do", issueTokens],
  ["/oauth_auth.do", authorize],
  ["/oauth_revoke_token.do", revoke],
]);

function formOf({ headers, body }: LoggedRequest): Fields {
  const isForm = headers["content-type"]?.toLowerCase().startsWith("application/x-www-form-urlencoded");
  if (!isForm || !(body instanceof Uint8Array)) return {};
  return Object.fromEntries(new URLSearchParams(new TextDecoder().decode(body)));
}

/** What serves the request, if it is for an OAuth path. */
export function oauthHandler(instance: Instance, request: LoggedRequest): (() => Answer) | undefined {
  const handle = ENDPOINTS.get(request.path);
  return (
    handle &&
    (() => handle({ instance, method: request.method, query: request.params, form: formOf(request) }))
  );
}
