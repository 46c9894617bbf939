// The one way out. Features return whole values; here text is converted from HTML, then cleaned, then cut.
// Cleaning comes before cutting so that it always sees the whole of a text.

import type { Failure } from "../core/failure.ts";
import { masked } from "../core/secrets/mask.ts";
import { cutAbridged, shorten } from "../core/words.ts";
import type { Call } from "../features/call.ts";
import { withInvisibleSpelledOut, withoutInvisible } from "./characters.ts";
import { readableText } from "./html/readable.ts";
import { firstPart } from "./parts.ts";
import { oneLine } from "./quoting.ts";
import { shownIn } from "./shown.ts";

const SENT_UNMASKED = "Secrets are masked in this question only. The text that is sent holds the real ones.";

/** Makes the text of one call ready to leave the server. */
export class Output {
  /** There is no call where the settings or the sign-in failed, or nothing of the instance is involved. */
  constructor(private readonly call?: Call) {}

  get masksSecrets(): boolean {
    return this.call?.settings.MASK_SECRETS ?? true;
  }

  /** Every string that leaves the server passes through here, some more than once, so it must be idempotent. */
  clean(text: string): string {
    const visible = withoutInvisible(text);
    return this.masksSecrets ? masked(visible) : visible;
  }

  /**
   * For text that is ours, the user's own, or laid out from cleaned values. It is not masked, because a layout can
   * look like a secret, as does the count in "Password: 1204".
   */
  composed(text: string): string {
    return cutAbridged(withoutInvisible(text));
  }

  /** For text that may hold a message of ours, with quotations that are still to be cut. */
  text(text: string): string {
    return cutAbridged(this.clean(text));
  }

  /** A copy of a JSON value with every string cleaned. Keys are too, as labels are keyed by stored values. */
  value<T>(value: T): T {
    if (typeof value === "string") return this.text(value) as T;
    if (typeof value !== "object" || value === null) return value;
    if (Array.isArray(value)) return value.map((item) => this.value(item)) as T;
    return Object.fromEntries(
      Object.entries(value).map(([key, item]) => [this.clean(key), this.value(item)]),
    ) as T;
  }

  /** Every record that a tool or a resource gives passes through here once, with its texts still whole. */
  async result<T extends object>(whole: T, excerpts?: (whole: T) => Promise<T> | undefined): Promise<T> {
    const excerpted = (await excerpts?.(whole)) ?? whole;
    await this.call?.noteShown(await shownIn(whole, excerpted));
    return this.value(excerpted);
  }

  /** A stored text as a person would read it. With `length`, its beginning, which ends in "…" if there is more. */
  async readable(stored: string, length?: number): Promise<string> {
    const text = this.clean(await readableText(stored, length));
    return shorten(text, length ?? text.length);
  }

  /** A copy of a record with each of its fields readable. Our own keys, which begin with `_`, are left alone. */
  async readableFields<T extends object>(record: T, length?: number): Promise<T> {
    const copy = { ...record } as Record<string, unknown>;
    for (const [field, value] of Object.entries(record))
      if (typeof value === "string" && !field.startsWith("_"))
        copy[field] = await this.readable(value, length);
    return copy as T;
  }

  /** A composed text if it fits, or else its beginning and how to read the rest. */
  fitted(text: string, tokens?: number): string {
    return this.call ? firstPart(this.composed(text), this.call.metadata, tokens) : this.composed(text);
  }

  failure({ code, message }: Pick<Failure, "code" | "message">): string {
    return this.fitted(oneLine(`${code}: ${this.clean(message)}`));
  }

  /** What a person is asked to approve. Invisible characters are shown, as they would be written. */
  question(summary: string): string {
    const whole = withInvisibleSpelledOut(summary);
    const shown = this.clean(whole);
    return cutAbridged(shown === withoutInvisible(whole) ? shown : `${shown}\n${SENT_UNMASKED}`);
  }
}
