import { createHash } from "node:crypto";
import { mkdir, readFile, rm } from "node:fs/promises";
import { join } from "node:path";
import * as z from "zod";
import type { Settings } from "../config/schema.ts";
import { Failure, orFailure } from "../core/failure.ts";
import { replaceFile } from "../core/replace-file.ts";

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

/**
 * What the file holds while the tokens are in the keychain. Without this marker, a process that cannot
 * reach the keychain would report that nobody is signed in.
 */
const IN_KEYCHAIN = JSON.stringify({ version: 1, store: "keychain" });

/** The folder or the keychain failed. `errorCode` is fit for a log: `ENOSPC`, say, or `keychain`. */
export class StorageFailure extends Failure {
  constructor(
    readonly errorCode: string,
    message: string,
  ) {
    super("config", message);
  }
}

const keychainUnreachable = () =>
  new StorageFailure(
    "keychain",
    "The sign-in is in the OS keychain, which this process cannot reach. Use the desktop session, or run `login` again with SERVICENOW_TOKEN_STORE=file.",
  );

const FILE_ERRORS: Record<string, string> = {
  ENOSPC: "the disk is full",
  EDQUOT: "the disk quota is used up",
  EROFS: "the file system is read-only",
  EACCES: "permission is denied",
  EPERM: "permission is denied",
};

/** The saved sign-in for one instance and OAuth application: in the OS keychain, else in an owner-only file. */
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

  #folderFailure(action: string, { code = "unknown" }: NodeJS.ErrnoException) {
    return new StorageFailure(
      code,
      `The sign-in cannot be ${action} ${this.#folder}: ${FILE_ERRORS[code] ?? "the file system refused"} (${code}). Mend that, or set SERVICENOW_TOKEN_DIR to another folder.`,
    );
  }

  /** On Linux this insists on the Secret Service, because the library's fallback is lost at a reboot. */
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
      throw new StorageFailure(error.code, `The saved sign-in ${this.#path} cannot be read: ${error.code}.`);
    });
  }

  async #writeFile(text: string) {
    await replaceFile(this.#path, text).catch((error) => {
      throw this.#folderFailure("saved in", error);
    });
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

  /** Saves a new sign-in. Returns where it is kept, in words for the person. */
  async create(login: SavedLogin): Promise<string> {
    const text = JSON.stringify(login);
    const toKeychain = () =>
      this.#keychain((entry) => entry.setPassword(text)).then(
        () => true,
        () => false,
      );
    const isInKeychain = this.settings.TOKEN_STORE === "auto" && (await toKeychain());
    if (!isInKeychain) {
      await this.#writeFile(text);
      return this.#path;
    }
    if ((await this.#readFile().catch(() => undefined)) !== IN_KEYCHAIN) {
      await this.#writeFile(IN_KEYCHAIN).catch(async (error) => {
        // Without the marker, `logout` would never find these tokens to delete them.
        await orFailure(this.#keychain((entry) => entry.deleteCredential()));
        throw error;
      });
    }
    return "the OS keychain";
  }

  /** Saves renewed tokens in the same place as the old ones, where other processes will look for them. */
  async update(login: SavedLogin) {
    const text = JSON.stringify(login);
    if ((await this.#readFile()) === IN_KEYCHAIN) await this.#keychain((entry) => entry.setPassword(text));
    else await this.#writeFile(text);
  }

  async remove() {
    if ((await this.#readFile()) === IN_KEYCHAIN) await this.#keychain((entry) => entry.deleteCredential());
    await rm(this.#path, { force: true }).catch((error) => {
      throw this.#folderFailure("deleted from", error);
    });
  }

  async #lock(): Promise<() => Promise<void>> {
    const { default: lockfile } = await import("proper-lockfile");
    const options = { realpath: false, onCompromised() {} };
    await mkdir(this.#folder, { recursive: true, mode: 0o700 });
    // The library retries after any error, so a first try without retries spares a full disk the whole wait.
    return lockfile.lock(this.#path, options).catch((error) => {
      if (error.code !== "ELOCKED") throw error;
      return lockfile.lock(this.#path, {
        ...options,
        retries: { retries: 400, minTimeout: 20, maxTimeout: 100 },
      });
    });
  }

  /**
   * Runs `work` under a lock between processes, so that no refresh token is used twice or overwritten by an
   * older one. If the folder cannot hold a lock, `work` runs without one and is told why: renewing and
   * revoking tokens need no disk.
   */
  async locked<T>(work: (lockFailure?: StorageFailure) => Promise<T>): Promise<T> {
    const release = await this.#lock().catch((error) => {
      if (error.code !== "ELOCKED") return this.#folderFailure("locked in", error);
      throw new StorageFailure(
        error.code,
        `Another process has kept the sign-in in ${this.#folder} locked for too long (ELOCKED). Try again.`,
      );
    });
    if (release instanceof StorageFailure) return work(release);
    try {
      return await work();
    } finally {
      await release().catch(() => {});
    }
  }
}
