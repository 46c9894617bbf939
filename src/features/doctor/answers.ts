import { isObject } from "../../servicenow/row.ts";
import type { Reply, Send } from "../../servicenow/send.ts";
import { HEADERS, publicKey, publicPath, UNLISTED } from "./vocabulary.ts";

const MAX_DEPTH = 8;

/** Metadata has a like entry for each column, so one stands for all. */
const COLUMNS = "$.result.columns";

/** All the answers with one status to one kind of request. */
export interface AnswerShape {
  request: string;
  status: number;
  headers: string[];
  /** The types seen at each place, such as `"$.result[].state.value": "string"`. */
  shape: Record<string, string>;
}

interface Seen {
  request: string;
  status: number;
  headers: Set<string>;
  types: Map<string, Set<string>>;
}

function* placesIn(value: unknown, place = "$", depth = 0): Generator<[place: string, type: string]> {
  yield [place, value === null ? "null" : Array.isArray(value) ? "array" : typeof value];
  if (depth === MAX_DEPTH) return;
  if (Array.isArray(value)) for (const item of value) yield* placesIn(item, `${place}[]`, depth + 1);
  if (isObject(value))
    for (const [key, inner] of Object.entries(value))
      yield* placesIn(inner, `${place}.${place === COLUMNS ? UNLISTED : publicKey(key)}`, depth + 1);
}

function placesInBody(body: string): Iterable<[place: string, type: string]> {
  try {
    return placesIn(JSON.parse(body));
  } catch {
    return [["$", "not JSON"]];
  }
}

/** Keeps the keys and types of the API's answers, and none of their values. */
export class Answers {
  readonly #seen = new Map<string, Seen>();

  /** Copies each body as the client reads it, so the client's limits on size and time still apply. */
  watching(send: Send): Send {
    return async (url, outgoing) => {
      const reply = await send(url, outgoing);
      const { status, headers, body } = reply;
      const { pathname } = new URL(url);
      if (!pathname.startsWith("/api/") || !body) return reply;
      const { types } = this.#note(`${outgoing.method} ${publicPath(pathname)}`, reply);
      async function* copying(source: AsyncIterable<Uint8Array>) {
        const chunks: Uint8Array[] = [];
        for await (const chunk of source) {
          chunks.push(chunk);
          yield chunk;
        }
        for (const [place, type] of placesInBody(Buffer.concat(chunks).toString()))
          types.set(place, (types.get(place) ?? new Set<string>()).add(type));
      }
      return { status, headers, body: copying(body) };
    };
  }

  sawHeader(name: string): boolean {
    return [...this.#seen.values()].some(({ headers }) => headers.has(name));
  }

  /** In a fixed order, so that two reports can be compared. */
  shapes(): AnswerShape[] {
    return inKeyOrder(this.#seen).map(([, { request, status, headers, types }]) => ({
      request,
      status,
      headers: [...headers].sort(),
      shape: Object.fromEntries(
        inKeyOrder(types).map(([place, seen]) => [place, [...seen].sort().join(" | ")]),
      ),
    }));
  }

  #note(request: string, { status, headers }: Reply): Seen {
    const key = `${request} ${status}`;
    const seen: Seen = this.#seen.get(key) ?? { request, status, headers: new Set(), types: new Map() };
    this.#seen.set(key, seen);
    for (const name of HEADERS) if (headers.get(name) !== null) seen.headers.add(name);
    return seen;
  }
}

const inKeyOrder = <T>(map: Map<string, T>) => [...map].sort(([a], [b]) => (a < b ? -1 : 1));
