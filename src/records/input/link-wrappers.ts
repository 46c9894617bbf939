import { unescape as decodeLeniently } from "node:querystring";

const MAX_LAYERS = 5;

/** How chat and mail mark a link up. The first group is the address. */
const MARKUP = [
  /^\[[^\]]*\]\((.+)\)$/, // Markdown
  /^\[[^\]|]*\|(.+)\]$/, // Jira
  /^<([^|>]+)(?:\|.*)?>$/, // Slack, and plain-text mail
  /^(?:[A-Z]+\d+|https?:[^\s<]+) ?<([^>]+)>$/, // Outlook's plain text: the label, then the address
  /^["'`*“‘]{1,3}(.*[^"'`*”’])["'`*”’]{1,3}$/,
  /^[([](.+)[)\]]$/,
];

/** Redirectors by host, each with the parameter that holds the address. */
const REDIRECTORS: [host: RegExp, parameter: string][] = [
  [/\.safelinks\.protection\.(outlook\.com|office365\.us)$/, "url"],
  [/^(statics\.teams\.cdn\.office\.net|teams\.public\.onecdn\.static\.microsoft)$/, "url"],
  [/^(www\.)?google\.com$/, "q"],
  [/^slack-redir\.net$/, "url"],
  [/^mcas-proxyweb\.mcas\.ms$/, "originalUrl"],
];

/** Microsoft Defender for Cloud Apps serves a site under its own host name with this added. */
const PROXY_SUFFIX = /\.mcas(-gov)?\.(ms|us)$/;

const BASE64URL_DIGITS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";

/** Text without the quotes, brackets or link markup around it, or the punctuation of its sentence. */
export function withoutMarkup(typed: string): string {
  let text = typed.replace(/\p{Cf}/gu, "").trim();
  for (let layer = 0; layer < MAX_LAYERS; layer++) {
    const unpunctuated = text.replace(/[.,;]$/, "");
    text = MARKUP.map((form) => form.exec(unpunctuated)?.[1]).find(Boolean) ?? unpunctuated;
  }
  return text;
}

/**
 * Proofpoint's version 3 puts `*` for each awkward character, and lists them afterwards in base64:
 * `__a*3Db__;JQ!!` is `a%3Db`. `**A` stands for a run of two, `**B` for three, and so on.
 */
function behindProofpoint(link: URL): string | undefined {
  const older = link.searchParams.get("u");
  if (link.pathname === "/v2/url" && older)
    return decodeLeniently(older.replaceAll("-", "%").replaceAll("_", "/"));
  const [, address, listed = ""] = /\/v3\/__(.+)__;([\w-]*)!/.exec(link.href) ?? [];
  const removed = [...Buffer.from(listed, "base64url").toString()];
  return address?.replace(/\*(?:\*([\w-]))?/g, (_, run?: string) =>
    removed.splice(0, run ? BASE64URL_DIGITS.indexOf(run) + 2 : 1).join(""),
  );
}

function behindRedirector(link: URL): string | undefined {
  if (/^urldefense\.(com|us|proofpoint\.com)$/.test(link.hostname)) return behindProofpoint(link);
  const [, parameter] = REDIRECTORS.find(([host]) => host.test(link.hostname)) ?? [];
  return (parameter && link.searchParams.get(parameter)) || undefined;
}

/** The address that pasted text leads to, if it is one link. Nothing is fetched. */
export function unwrapLink(typed: string): URL | undefined {
  const text = withoutMarkup(typed).replaceAll("&amp;", "&");
  const lacksScheme = /^[a-z\d-]+(\.[a-z\d-]+)+(:\d+)?\/(.*[?%]|now\/)/.test(text);
  const address = lacksScheme ? `https://${text}` : text;
  const isSeveral = /[\s,;<>]https?:\/\//i.test(address);
  if (isSeveral || !/^https?:\/\//i.test(address) || !URL.canParse(address)) return undefined;
  let link = new URL(address);
  for (let layer = 0; layer < MAX_LAYERS; layer++) {
    const inner = behindRedirector(link);
    if (!inner || !URL.canParse(inner)) break;
    link = new URL(inner);
  }
  link.hostname = link.hostname.replace(PROXY_SUFFIX, "");
  return link;
}
