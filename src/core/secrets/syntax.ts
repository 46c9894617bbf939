// Credentials that are known by their place in a URL, a header or a command.
import type { Secret, SecretKind } from "./marker.ts";
import { isPlaceholder } from "./shapes.ts";

/** The secret is the last group, and ends the match. */
const PLACES: [SecretKind, RegExp][] = [
  // People leave `@` and `#` unescaped in a URL's password. Digits before a slash are a port.
  ["password", /:\/\/[^\s:/"<>[]{0,100}:(?!\d{1,5}[/?,;])([^\s"<>,]{1,200})(?=@[\w[-])/g],
  ["password", /\b(?:jdbc:oracle:\w{1,8}:|sqlplus )\w{1,60}\/([^\s"<>]{1,100})(?=@)/g],
  ["password", /\bcurl\b.{0,200}? (?:-u|--user) ?\\?["']?[^\s:]{1,100}:([^\s"'<\\]{1,100})/g],
  [
    "password",
    /\b(?:mysql\w{0,8}\b.{0,200}? -p|sshpass -p ?|sqlcmd\b.{0,200}? -P ?)\\?["']?([^\s"'<\\]{3,100})/g,
  ],
  ["password", /\b(?:IDENTIFIED BY|ConvertTo-SecureString(?: -String)?) \\?["']([^\s"'<\\]{1,100})/gi],
  [
    "token",
    /\b(?:Bearer |Authorization\\?["']?[:=] ?\\?["']?(?:Basic|Bearer|Token) )(?=[a-z]{0,40}[A-Z\d]\S{0,40}[A-Z\d=])([\w.~+/=-]{12,8000})/g,
  ],
  ["token", /[?&;]sig=([\w%+/=]{20,200})/g],
];
const HINT =
  /:\/\/[^\s/]{0,100}:|jdbc:|sql|curl|sshpass|identified by|securestring|bearer |authorization|sig=/i;

export function credentialsInSyntax(text: string): Secret[] {
  if (!HINT.test(text)) return [];
  return PLACES.flatMap(([kind, pattern]) =>
    Array.from(text.matchAll(pattern)).flatMap(({ 0: whole, 1: value = "", index }) => {
      const end = index + whole.length;
      return isPlaceholder(value) ? [] : [{ kind, start: end - value.length, end }];
    }),
  );
}
