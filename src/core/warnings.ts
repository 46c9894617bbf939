export type WarningCode =
  /** The instance dropped a filter, sort or search, so the result does not answer the question. */
  | "ignored_by_instance"
  /** A table, field or part is closed to this account. */
  | "unreadable"
  /** Access rules withhold some rows. */
  | "hidden_rows"
  | "hidden_by_policy"
  /** There is more than is shown or counted. */
  | "incomplete"

  /** The order of a paged list rests on a field that can change between pages. */
  | "moving_order"
  /** `query` holds what looks like URL encoding, which is read as it is written. */
  | "percent_in_query"
  /** Something could not be checked against the instance. */
  | "unchecked"
  /** The request is legal, but probably does not mean what it seems to. */
  | "surprising"
  /** How a name, number or word was understood. */
  | "assumed"
  /** A fact that belongs to the answer, such as that a ranked list goes on. */
  | "remark"
  /** The server had to guess, and the person should check the guess. */
  | "guessed"
  | "no_match"
  | "time_zone"
  | "journal_uncertain"
  /** A value was not stored as asked. */
  | "not_applied"
  | "unconfirmed"
  /** The record that a repeated create gives is no longer open. */
  | "ended"
  /** ServiceNow's form demands something that its API does not. */
  | "form_rule"
  | "reaches_others"
  | "overwrites"
  | "repeat"
  | "answer_lost"
  | "concurrent_change"
  | "would_be_refused"
  /** The ledger or the audit log could not be kept. */
  | "storage";

/** These give no cause to act or doubt, so they are not warnings: they are notes, and part of the answer. */
const NOTE_CODES = new Set<WarningCode>(["assumed", "remark", "reaches_others", "repeat", "answer_lost"]);

/** Code decides on `code`. `message` is for the reader, and is what public results hold. */
export interface Warning {
  code: WarningCode;
  message: string;
}

/** The caveats of one call, and how it was understood, each said once. */
export class Warnings {
  /** Results hold this array itself, so they also get a warning that is added after they were built. */
  readonly messages: string[] = [];
  /** The messages of the notes, which are not among the others. */
  readonly understood: string[] = [];
  readonly #leading = new Set<string>();
  readonly #codes = new Map<string, WarningCode>();

  #listFor(code: WarningCode) {
    return NOTE_CODES.has(code) ? this.understood : this.messages;
  }

  add(code: WarningCode, message: string) {
    if (!this.#codes.has(message)) this.#listFor(code).push(message);
    this.#codes.set(message, code);
  }

  /** Rows that the user may not see are part of the answer. A view shows no notes, so `list` has this one. */
  noteHiddenRows(message: string) {
    this.add("assumed", message);
    this.#codes.set(message, "hidden_rows");
  }

  /** For a warning that changes what the whole result means. */
  addFirst(code: WarningCode, message: string) {
    if (!this.#codes.has(message)) this.#listFor(code).unshift(message);
    this.#codes.set(message, code);
    this.#leading.add(message);
  }

  /** Takes on another list's warnings. Those that lead it lead here too. */
  include(other: Warnings) {
    const all = other.list();
    for (const { code, message } of all.toReversed())
      if (other.#leading.has(message)) this.addFirst(code, message);
    for (const { code, message } of all) this.add(code, message);
    for (const { code, message } of other.notes()) this.add(code, message);
  }

  notes(): Warning[] {
    return this.#withCodes(this.understood);
  }

  list(): Warning[] {
    return this.#withCodes(this.messages);
  }

  #withCodes(messages: string[]): Warning[] {
    return messages.flatMap((message) => {
      const code = this.#codes.get(message);
      return code ? [{ code, message }] : [];
    });
  }
}
