import type { Identifier } from "../records/input/identifier.ts";
import type { Row } from "../servicenow/row.ts";
import type { Fields } from "../tables/planned.ts";
import type { Table } from "../tables/table.ts";
import type { WriteContext } from "./context.ts";
import { CallStatus } from "./idempotency/call-status.ts";
import { withLocks } from "./idempotency/locks.ts";
import type { CreateRequest, Creation } from "./kinds/create.ts";
import { planCreation } from "./kinds/create.ts";
import type { UpdateOptions } from "./kinds/prepare-update.ts";
import { planUnchecked } from "./kinds/unchecked.ts";
import type { UpdateRequest } from "./kinds/update.ts";
import { planUpdate, planUpdates } from "./kinds/update.ts";
import type { Upload } from "./kinds/upload.ts";
import { planUpload } from "./kinds/upload.ts";
import { ownWrite } from "./own-writes.ts";
import type { RunOptions, RunResult } from "./run.ts";
import { run, runOne } from "./run.ts";
import type { Write } from "./write.ts";

/** What a feature writes through. It makes `Write`s, and runs lists of them. */
export class Writer {
  readonly #context: WriteContext;

  constructor(parts: Omit<WriteContext, "call">) {
    this.#context = { ...parts, call: new CallStatus(parts.ledger, parts.requester.signal) };
  }

  get state() {
    return this.#context.state;
  }

  get status() {
    return this.#context.call;
  }

  creation(table: Table, request: CreateRequest): Promise<Creation> {
    return planCreation(this.#context, table, request);
  }

  /** Reads the record while its fields are resolved. */
  update(table: Table, identifier: Identifier, fields: Fields, options: UpdateOptions): Promise<Write> {
    return planUpdate(this.#context, table, identifier, fields, options);
  }

  /** For records that have been read. */
  updates(table: Table, requests: UpdateRequest[], options: UpdateOptions): Promise<Write[]> {
    return planUpdates(this.#context, table, requests, options);
  }

  upload(table: Table, record: Row, file: Upload): Write {
    return planUpload(this.#context, table, record, file);
  }

  unchecked(table: Table, method: "POST" | "PATCH", record: Row, fields: Fields): Write {
    return planUnchecked(this.#context, table, method, record, fields);
  }

  /** For a decision that rests on a read and ends in a write. */
  withLock<T>(subject: string, work: () => Promise<T>): Promise<T> {
    return withLocks(this.#context, [subject], work);
  }

  ownWrite(recordId: string, version: number) {
    return ownWrite(this.#context, recordId, version);
  }

  run(writes: Write[], options: RunOptions): Promise<RunResult> {
    return run(this.#context, writes, options);
  }

  runOne(write: Write, isDryRun?: boolean): ReturnType<typeof runOne> {
    return runOne(this.#context, write, isDryRun);
  }
}
