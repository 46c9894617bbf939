import { Readable } from "node:stream";
import { SECOND } from "./clock.ts";

/** Replaces a file atomically, owner-only. It retries for a while, as on Windows a virus scanner may hold the file. */
export async function replaceFile(path: string, text: string): Promise<void> {
  const { writeFile } = await import("atomically");
  // Given a string, the library would not notice a write that a nearly full disk cut short.
  await writeFile(path, Readable.from([text]), { mode: 0o600, timeout: 3 * SECOND });
}
