import { createHash } from "node:crypto";
import { mkdir, readFile, rm } from "node:fs/promises";
import { join } from "node:path";
import * as z from "zod";
import type { Settings } from "../config/schema.ts";
import { Failure } from "../core/failure.ts";

const SERVICE = "servicenow-mcp";

/** Format 1 of a saved sign-in. Later releases must go on reading it. */
const SavedLogin = z.looseObject({
  version: z.literal(1),
  instance: z.string(),
  client_id: z.string(),
  /** Changes with each `login`, and so possibly with the person; renewals keep it. */
  login_id: z.string(),
  access_token: z.string(),
  refresh_token: z.string().optional(),
  expires_at: z.number(),
});
export type SavedLogin = z.infer<typeof SavedLogin>;

/** One instance's and application's tokens: in the OS keychain, else in an owner-only file. */
export class TokenStore {
  readonly #name: string;
  readonly path: string;

  constructor(
    private readonly folder: string,
    private readonly settings: Pick<Settings, "INSTANCE_URL" | "CLIENT_ID" | "TOKEN_STORE">,
  ) {
    this.#name = `login-${createHash("sha256").update(`${settings.INSTANCE_URL} ${settings.CLIENT_ID}`).digest("hex").slice(0, 16)}`;
    this.path = join(folder, `${this.#name}.json`);
  }

  /** Undefined where there is no keychain. Linux's kernel keyring does not count: a reboot empties it. */
  async #inKeychain<T>(
    use: (entry: import("@napi-rs/keyring").AsyncEntry) => Promise<T>,
  ): Promise<{ result: T } | undefined> {
    if (this.settings.TOKEN_STORE === "file") return undefined;
    try {
      const { AsyncEntry } = await import("@napi-rs/keyring");
      return {
        result: await use(new AsyncEntry(SERVICE, this.#name, { linux: { store: "secret-service" } })),
      };
    } catch {
      return undefined;
    }
  }

  async load(): Promise<SavedLogin | undefined> {
    // The file exists only where the last save could not reach the keychain, so it is the newer.
    const inFile = await readFile(this.path, "utf8").catch((error) => {
      if (error.code !== "ENOENT")
        throw new Failure("config", `The saved sign-in ${this.path} cannot be read: ${error.code}.`);
    });
    const text = inFile ?? (await this.#inKeychain((entry) => entry.getPassword()))?.result;
    if (typeof text !== "string") return undefined;
    let login: SavedLogin;
    try {
      login = SavedLogin.parse(JSON.parse(text));
    } catch {
      throw new Failure(
        "config",
        "The saved sign-in is damaged, or is from a newer release. Run `servicenow-mcp login` again.",
      );
    }
    return login.instance === this.settings.INSTANCE_URL && login.client_id === this.settings.CLIENT_ID
      ? login
      : undefined;
  }

  /** Says where it went. */
  async save(login: SavedLogin): Promise<string> {
    const text = JSON.stringify(login);
    if (await this.#inKeychain((entry) => entry.setPassword(text))) {
      await rm(this.path, { force: true });
      return "the OS keychain";
    }
    const { default: writeAtomically } = await import("write-file-atomic");
    await writeAtomically(this.path, text, { mode: 0o600 });
    return this.path;
  }

  async remove() {
    await this.#inKeychain((entry) => entry.deleteCredential());
    await rm(this.path, { force: true });
  }

  /** Keeps other processes out, so that no refresh token is spent twice or overwritten by an older one. */
  async locked<T>(work: () => Promise<T>): Promise<T> {
    const { default: lockfile } = await import("proper-lockfile");
    const options = {
      realpath: false,
      retries: { retries: 400, minTimeout: 20, maxTimeout: 100 },
      onCompromised() {},
    };
    const release = await mkdir(this.folder, { recursive: true, mode: 0o700 })
      .then(() => lockfile.lock(this.path, options))
      .catch((error) => {
        throw new Failure(
          "config",
          `The saved sign-in in ${this.folder} cannot be locked for renewal: ${error.code}.`,
        );
      });
    try {
      return await work();
    } finally {
      await release().catch(() => {});
    }
  }
}
