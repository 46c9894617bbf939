// What is typed and not yet sent. A key names the record or the list that a draft belongs to.
import { changed } from "./state.ts";

const PREFIX = "servicenow draft 1 ";

const inMemory = new Map<string, string>();

/** A host decides whether its frame may use storage. Session storage ends with the browser's tab. */
function inStorage<T>(use: (storage: Storage) => T): T | undefined {
  try {
    return use(sessionStorage);
  } catch {
    return undefined;
  }
}

export function draftOf(key: string): string {
  if (!inMemory.has(key)) inMemory.set(key, inStorage((storage) => storage.getItem(PREFIX + key)) ?? "");
  return inMemory.get(key) ?? "";
}

export function setDraft(key: string, text: string) {
  inMemory.set(key, text);
  inStorage((storage) => (text ? storage.setItem(PREFIX + key, text) : storage.removeItem(PREFIX + key)));
  changed();
}

/** Takes out what was sent. Whatever was typed during the save stays. */
export function dropSent(key: string, sent: string) {
  const draft = draftOf(key).trimStart();
  if (draft.startsWith(sent)) setDraft(key, draft.slice(sent.length).trimStart());
}
