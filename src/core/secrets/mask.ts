// Every finder takes time linear in the text: its patterns are bounded, or go on from where they stopped.
import { cardNumbersIn } from "./cards.ts";
import { labelledSecretsIn } from "./labelled.ts";
import { markerFor, type Secret } from "./marker.ts";
import { privateKeysIn } from "./private-keys.ts";
import { credentialsInSyntax } from "./syntax.ts";
import { tokensIn } from "./tokens.ts";

/** Of two finders that find the same stretch, the earlier names its kind. */
const FINDERS = [privateKeysIn, tokensIn, cardNumbersIn, credentialsInSyntax, labelledSecretsIn];

/** Most values of a record are numbers, times, sys_ids and single words. */
const PLAINLY_NONE = /^(?:[A-Za-z_]{0,19}|[A-Z]{0,6}\d{1,12}|[\da-f]{32}|\d{4}-\d\d-\d\d[ T][\d:]{8})$/;

/** In order. Secrets that overlap are joined. */
function secretsIn(text: string): Secret[] {
  if (PLAINLY_NONE.test(text)) return [];
  const joined: Secret[] = [];
  for (const secret of FINDERS.flatMap((find) => find(text)).sort((a, b) => a.start - b.start)) {
    const last = joined.at(-1);
    if (last && secret.start < last.end) last.end = Math.max(last.end, secret.end);
    else joined.push(secret);
  }
  return joined;
}

/**
 * The text with a marker in place of each secret. With `from` and `to`, only that part of it: the rest serves to
 * recognise a secret that an edge divides, which becomes a whole marker.
 */
export function masked(text: string, from = 0, to = text.length): string {
  let [result, done] = ["", from];
  for (const { kind, start, end } of secretsIn(text)) {
    if (end <= from || start >= to) continue;
    result += text.slice(done, start) + markerFor(kind);
    done = end;
  }
  return result + text.slice(done, to);
}
