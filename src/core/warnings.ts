import type { Reason, WarningCode } from "./codes.ts";

/** These give no cause to act or doubt, so they are not warnings: they are notes, and part of the answer. */
const NOTE_CODES = new Set<WarningCode>(["assumed", "remark", "reaches_others", "repeat", "answer_lost"]);

/** Code decides on `code`. `message` is for the reader, and is what public results hold. */
export interface Warning {
  code: WarningCode;
  message: string;
  /** The same as values, for a view. */
  reasons?: Reason[];
}

/** What a view shows in the row of one record that a call writes to. */
export interface RowReport {
  warnings: Warning[];
  /** Who sees the write. */
  readers: Reason[];
}

/** The caveats of one call, and how it was understood, each said once. */
export class Warnings {
  /** Results hold this array itself, so they also get a warning that is added after they were built. */
  readonly messages: string[] = [];
  /** The messages of the notes, which are not among the others. */
  readonly understood: string[] = [];
  readonly #leading = new Set<string>();
  readonly #warnings = new Map<string, Warning>();
  /** For views, by record number. */
  readonly rows: Record<string, RowReport> = {};

  #listFor(code: WarningCode) {
    return NOTE_CODES.has(code) ? this.understood : this.messages;
  }

  add(code: WarningCode, message: string, reasons?: Reason[]) {
    if (!this.#warnings.has(message)) this.#listFor(code).push(message);
    this.#warnings.set(message, { code, message, reasons });
  }

  /** Rows that the user may not see are part of the answer, so this is a note. A view shows it as a warning. */
  noteHiddenRows(message: string) {
    this.add("assumed", message);
    this.#warnings.set(message, { code: "hidden_rows", message });
  }

  /** For a warning that changes what the whole result means. */
  addFirst(code: WarningCode, message: string, reasons?: Reason[]) {
    if (!this.#warnings.has(message)) this.#listFor(code).unshift(message);
    this.#warnings.set(message, { code, message, reasons });
    this.#leading.add(message);
  }

  /** Takes on another list's warnings. Those that lead it lead here too. */
  include(other: Warnings) {
    const all = other.list();
    for (const { code, message, reasons } of all.toReversed())
      if (other.#leading.has(message)) this.addFirst(code, message, reasons);
    for (const { code, message, reasons } of all) this.add(code, message, reasons);
    for (const { code, message, reasons } of other.notes())
      if (code === "hidden_rows") this.noteHiddenRows(message);
      else this.add(code, message, reasons);
  }

  notes(): Warning[] {
    return this.understood.flatMap((message) => this.#warnings.get(message) ?? []);
  }

  list(): Warning[] {
    return this.messages.flatMap((message) => this.#warnings.get(message) ?? []);
  }
}
