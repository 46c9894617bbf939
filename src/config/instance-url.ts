export const isLoopback = (hostname: string) => /^(localhost|127(\.\d+){3}|\[?::1\]?)$/.test(hostname);

/** The origin of a name, a host or a pasted URL. Errors never repeat the text, which may hold a password. */
export function instanceOrigin(text: string): string {
  const address = /^[a-z][a-z\d+.-]*:\/\//i.test(text) ? text : `https://${text}`;
  if (!URL.canParse(address) || /^https?:?\/(?!\/)|^https?\/\//i.test(text)) {
    throw new Error("is not an address; write it like https://acme.service-now.com");
  }
  const url = new URL(address);
  if (url.username || url.password) {
    throw new Error("must not hold credentials; use SERVICENOW_USERNAME and SERVICENOW_PASSWORD");
  }
  if (url.protocol !== "https:" && !(url.protocol === "http:" && isLoopback(url.hostname))) {
    throw new Error("must use https (plain http is for loopback only)");
  }
  if (!/^([a-z\d_.-]+|\[[\da-f:]+\])$/.test(url.hostname)) {
    throw new Error("has characters that no host name has; check for stray or curly quotes");
  }
  const isBareName = address !== text && /^[a-z\d-]+\.?$/.test(url.host) && !isLoopback(url.hostname);
  return isBareName ? `https://${url.host.replace(".", "")}.service-now.com` : url.origin;
}

/** A gateway's path, with a slash before it and none after. */
export function basePath(text: string): string {
  const segments = text.split("/").filter(Boolean);
  if (!segments.every((segment) => /^[\w.~%@+-]+$/.test(segment) && !/^(\.|%2e)+$/i.test(segment)))
    throw new Error("must be a path alone, such as /gateway/snow");
  const path = segments.map((segment) => `/${segment}`).join("");
  if (/\/api\/now(\/|$)/.test(path)) throw new Error("must end before /api/now");
  return path;
}
