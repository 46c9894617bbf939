import { type Answer, htmlPage } from "../api/call.ts";
import { tryPassword } from "../sign-in.ts";
import type { OauthClient } from "./client.ts";
import type { Fields, OauthRequest } from "./request.ts";

const CARRIED_FIELDS = [
  "response_type",
  "client_id",
  "redirect_uri",
  "state",
  "code_challenge",
  "code_challenge_method",
];

function escapeHtml(text: string): string {
  return text.replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

function consentPage(client: OauthClient, fields: Fields, notice = ""): Answer {
  const content = [
    `<h1>${escapeHtml(client.id)} would like to connect to your account</h1>`,
    notice && `<p role="alert">${notice}</p>`,
    '<form method="post" action="/oauth_auth.do">',
    ...CARRIED_FIELDS.filter((name) => fields[name]).map(
      (name) => `<input type="hidden" name="${name}" value="${escapeHtml(fields[name] ?? "")}">`,
    ),
    '<p><label for="user_name">User name</label> <input id="user_name" name="user_name"></p>',
    '<p><label for="user_password">Password</label>',
    '<input id="user_password" name="user_password" type="password"></p>',
    '<button name="decision" value="allow">Allow</button>',
    '<button name="decision" value="deny">Deny</button>',
    "</form>",
  ];
  return htmlPage(200, "Authorize | ServiceNow", content.join("\n"));
}

function flawIn(client: OauthClient, fields: Fields): string | undefined {
  if (fields.response_type !== "code") return "Unsupported response_type.";
  if (!fields.state) return "Missing state parameter.";
  if (!client.redirectUri || fields.redirect_uri !== client.redirectUri) return "Invalid redirect_uri.";
  if (!fields.code_challenge) return client.secret ? undefined : "Missing code_challenge.";
  return fields.code_challenge_method === "S256" ? undefined : "Unsupported code_challenge_method.";
}

function errorPage(message: string): Answer {
  return htmlPage(400, "Error | ServiceNow", `<p role="alert">${message}</p>`);
}

function redirect({ redirect_uri = "", state = "" }: Fields, name: "code" | "error", value: string): Answer {
  const target = new URL(redirect_uri);
  target.searchParams.set(name, value);
  target.searchParams.set("state", state);
  return { status: 302, headers: { Location: target.href } };
}

export function authorize({ instance, method, query, form }: OauthRequest): Answer {
  const fields = { ...query, ...form };
  const client = instance.oauth.clients.get(fields.client_id ?? "");
  if (!client?.grants.includes("authorization_code")) return errorPage("Unauthorized client.");
  const flaw = flawIn(client, fields);
  if (flaw) return errorPage(flaw);
  if (method !== "POST") return consentPage(client, fields);
  if (form.decision === "deny") return redirect(fields, "error", "access_denied");
  const { user_name: userName = "", user_password: password = "" } = form;
  if (!tryPassword(instance, userName, password))
    return consentPage(client, fields, "User name or password invalid");
  return redirect(
    fields,
    "code",
    instance.oauth.issueCode({ client, userName, challenge: fields.code_challenge, state: fields.state }),
  );
}
