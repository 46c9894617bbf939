import { isDeepStrictEqual } from "node:util";
import PQueue from "p-queue";
import { SECOND } from "../core/clock.ts";
import { orFailure } from "../core/failure.ts";
import type { Log } from "../core/log.ts";
import type { OauthClient } from "./oauth-client.ts";
import { type SavedLogin, StorageFailure, type TokenStore } from "./token-store.ts";

const SAVE_RETRY_INTERVAL = 2 * SECOND;

/**
 * Keeps renewed tokens in memory until the store has taken them. An instance that rotates refresh tokens
 * cancels the old one at each renewal, so losing the new one to a full disk would end the sign-in.
 */
export class LoginKeeper {
  /** `stored` is what the store held when `renewed` could not be saved over it. */
  #unsaved: { renewed: SavedLogin; stored: SavedLogin; loggedCode?: string } | undefined;
  #retryTimer: NodeJS.Timeout | undefined;
  /** Keeps a renewal and a retried save apart even when the folder cannot hold a lock. */
  readonly #oneAtATime = new PQueue({ concurrency: 1 });

  constructor(
    private readonly store: TokenStore,
    private readonly client: Pick<OauthClient, "revoke">,
    private readonly log: Log,
  ) {}

  locked<T>(work: (lockFailure?: StorageFailure) => Promise<T>): Promise<T> {
    return this.#oneAtATime.add(() => this.store.locked(work));
  }

  /** The newest tokens: those in memory, unless another process has since renewed, signed in or signed out. */
  async load(): Promise<SavedLogin | undefined> {
    const stored = await this.store.load();
    return this.#unsaved && isDeepStrictEqual(stored, this.#unsaved.stored) ? this.#unsaved.renewed : stored;
  }

  /** Call this under the lock, with what `load` gave. A failure to save is logged and retried, never thrown. */
  async replace(loaded: SavedLogin, renewed: SavedLogin) {
    const stored = loaded === this.#unsaved?.renewed ? this.#unsaved.stored : loaded;
    this.#unsaved = { renewed, stored };
    await this.#save().catch((error) => this.#retryLater(error));
  }

  async #save() {
    const unsaved = this.#unsaved;
    if (!unsaved) return;
    const { renewed, loggedCode } = unsaved;
    const newest = await this.load();
    if (newest === renewed) {
      await this.store.update(renewed);
      if (loggedCode) this.log("info", "sign_in_saved");
    } else if (!newest) {
      // The person has signed out, and `logout` could revoke only the tokens that it found in the store.
      for (const token of [renewed.refresh_token ?? [], renewed.access_token].flat())
        await orFailure(this.client.revoke(token));
    }
    this.#unsaved = undefined;
  }

  #retryLater(error: unknown) {
    if (!this.#unsaved) return;
    const code = error instanceof StorageFailure ? error.errorCode : "unreadable";
    if (code !== this.#unsaved.loggedCode) this.log("warn", "sign_in_not_saved", { code });
    this.#unsaved.loggedCode = code;
    clearTimeout(this.#retryTimer);
    const retry = () => this.locked(() => this.#save()).catch((next) => this.#retryLater(next));
    this.#retryTimer = setTimeout(retry, SAVE_RETRY_INTERVAL).unref();
  }
}
