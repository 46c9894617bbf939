import { unescape as decodeLeniently } from "node:querystring";
import { invalid } from "../../core/failure.ts";
import { unwrapLink } from "./link-wrappers.ts";

const MAX_FRAMES = 5;

/** What stands before the address of a page that is shown in the navigation frame, or after a sign-in. */
const FRAME =
  /^[^?]*?\/params\/target\/|^[^?]*\b(?:nav_to|navpage|\w*login\w*|\w+_redirect(?:or)?)\.do\?(?:[^?]*?&)?(?:uri|sysparm_(?:uri|url|goto_url))=/;

export interface LinkTarget {
  path: string;
  params: URLSearchParams;
}

/** Cloned instances share sys_ids and numbers, so a link to one must not open a record on another. */
function addressWithin(instance: string, link: URL): string {
  const { host, pathname } = new URL(instance);
  const basePath = pathname.replace(/\/$/, "");
  if (link.host === host && link.pathname.startsWith(`${basePath}/`))
    return link.pathname.slice(basePath.length) + link.search;
  throw invalid(
    `That link is to ${link.host === host ? `another path on ${host}` : link.host}, and this server works on ${instance}. If they are the same instance, give the number, or a list's encoded query.`,
  );
}

/** An address inside another may or may not be encoded. Decoding one that is not would spoil its values. */
function decodedAddress(address: string): string {
  const decodeIfNeeded = (text: string) => (/\?.*=/.test(text) ? text : decodeLeniently(text));
  return decodeIfNeeded(decodeIfNeeded(address));
}

/** The page of this instance that pasted text leads to, or nothing if the text is no link. */
export function linkTarget(typed: string, instance: string): LinkTarget | undefined {
  const link = unwrapLink(typed);
  if (!link) return undefined;
  let address = addressWithin(instance, link);
  for (let depth = 0; depth < MAX_FRAMES && FRAME.test(address); depth++) {
    address = decodedAddress(address.replace(FRAME, ""));
    const absolute = /^https?:/i.test(address) && unwrapLink(address);
    if (absolute) address = addressWithin(instance, absolute);
  }
  const [path = "", ...search] = decodedAddress(address).split("?");
  return { path: path.replace(/^\/?/, "/"), params: new URLSearchParams(search.join("?")) };
}
