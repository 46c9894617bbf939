import type { Metadata } from "../instance/metadata.ts";
import type { Reader } from "../records/reader.ts";

/** Makes a lookup once for each call and set of keys, so that the incidents of a batch share its requests. */
export function oncePerCall<Keys extends string[], Answer>(
  lookUp: (reader: Reader, ...keys: Keys) => Promise<Answer>,
) {
  const calls = new WeakMap<Metadata, Map<string, Promise<Answer>>>();
  return (reader: Reader, ...keys: Keys): Promise<Answer> => {
    const answers = calls.get(reader.metadata) ?? new Map<string, Promise<Answer>>();
    const key = JSON.stringify(keys);
    const answer = answers.get(key) ?? lookUp(reader, ...keys);
    calls.set(reader.metadata, answers.set(key, answer));
    return answer;
  };
}
