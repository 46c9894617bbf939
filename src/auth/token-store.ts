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

/** Stands in the file while the tokens are in the keychain, so that an unreachable keychain is not taken for an empty one. */
const IN_KEYCHAIN = JSON.stringify({ version: 1, store: "keychain" });

const keychainUnreachable = () =>
  new Failure(
    "config",
    "The sign-in is in the OS keychain, which this process cannot reach. Use the desktop session, or run `login` again with SERVICENOW_TOKEN_STORE=file.",
  );

/** One instance's and application's tokens: in the OS keychain, else in an owner-only file. */
export class TokenStore {
  readonly #name: string;
  readonly #folder: string;
  readonly #path: string;

  constructor(
    configFolder: string,
    private readonly settings: Settings,
  ) {
    this.#name = `login-${createHash("sha256").update(`${settings.INSTANCE_URL} ${settings.CLIENT_ID}`).digest("hex").slice(0, 16)}`;
    this.#folder = settings.TOKEN_DIR ?? configFolder;
    this.#path = join(this.#folder, `${this.#name}.json`);
  }

  /** Linux's kernel keyring does not count as a keychain: a reboot empties it. */
  async #keychain<T>(use: (entry: import("@napi-rs/keyring").AsyncEntry) => Promise<T>): Promise<T> {
    try {
      const { AsyncEntry } = await import("@napi-rs/keyring");
      return await use(new AsyncEntry(SERVICE, this.#name, { linux: { store: "secret-service" } }));
    } catch {
      throw keychainUnreachable();
    }
  }

  #readFile(): Promise<string | undefined> {
    return readFile(this.#path, "utf8").catch((error) => {
      if (error.code === "ENOENT") return undefined;
      throw new Failure("config", `The saved sign-in ${this.#path} cannot be read: ${error.code}.`);
    });
  }

  async #writeFile(text: string) {
    const { default: writeAtomically } = await import("write-file-atomic");
    await writeAtomically(this.#path, text, { mode: 0o600 });
  }

  async load(): Promise<SavedLogin | undefined> {
    const inFile = await this.#readFile();
    const text = inFile === IN_KEYCHAIN ? await this.#keychain((entry) => entry.getPassword()) : inFile;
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

  /** Saves a new sign-in, and says where it went. */
  async create(login: SavedLogin): Promise<string> {
    const text = JSON.stringify(login);
    const toKeychain = () =>
      this.#keychain((entry) => entry.setPassword(text)).then(
        () => true,
        () => false,
      );
    const isInKeychain = this.settings.TOKEN_STORE === "auto" && (await toKeychain());
    await this.#writeFile(isInKeychain ? IN_KEYCHAIN : text);
    return isInKeychain ? "the OS keychain" : this.#path;
  }

  /** Renewed tokens stay where they were, as other processes look for them there. */
  async update(login: SavedLogin) {
    const text = JSON.stringify(login);
    if ((await this.#readFile()) === IN_KEYCHAIN) await this.#keychain((entry) => entry.setPassword(text));
    else await this.#writeFile(text);
  }

  async remove() {
    if ((await this.#readFile()) === IN_KEYCHAIN) await this.#keychain((entry) => entry.deleteCredential());
    await rm(this.#path, { force: true });
  }

  /** Keeps other processes out, so that no refresh token is spent twice or overwritten by an older one. */
  async locked<T>(work: () => Promise<T>): Promise<T> {
    const { default: lockfile } = await import("proper-lockfile");
    const options = {
      realpath: false,
      retries: { retries: 400, minTimeout: 20, maxTimeout: 100 },
      onCompromised() {},
    };
    const release = await mkdir(this.#folder, { recursive: true, mode: 0o700 })
      .then(() => lockfile.lock(this.#path, options))
      .catch((error) => {
        throw new Failure(
          "config",
          `The saved sign-in in ${this.#folder} cannot be locked for renewal: ${error.code}.`,
        );
      });
    try {
      return await work();
    } finally {
      await release().catch(() => {});
    }
  }
}
