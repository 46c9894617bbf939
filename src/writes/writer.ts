import { Failure, orFailure } from "../core/failure.ts";
import type { Named } from "../instance/references.ts";
import { redact } from "../policy/redaction.ts";
import type { Identifier } from "../records/input/identifier.ts";
import type { Row } from "../servicenow/row.ts";
import { attachArticle } from "./article-links.ts";
import { type BatchResult, updateBatch } from "./batch.ts";
import { authorize, commit } from "./commit.ts";
import type { WriteContext } from "./context.ts";
import { type CreateOptions, createOne } from "./create.ts";
import { createFollowUp, type FollowUpRequest, type FollowUpResult } from "./follow-up.ts";
import { updateOne } from "./kinds/update.ts";
import { type Upload, uploadOne } from "./kinds/upload.ts";
import type { Fields } from "./plan/normalise.ts";
import type { BatchRequest } from "./prepare-batch.ts";
import type { UpdateOptions } from "./prepare-update.ts";
import { NO_REACH, type PreparedWrite, type WriteResult } from "./prepared.ts";

type Parts = Omit<WriteContext, "noteSending" | "noteChanged" | "noteChecked" | "noteUnfinished">;

/** The writes of one call. It also keeps track of whether the call may still say "Nothing was changed". */
export class Writer {
  /** Set once a write of this call, or of an earlier try of it, may have been stored. */
  mayHaveChanged = false;
  readonly #context: WriteContext;
  readonly #requestKey: string;
  #sending: Promise<void> | undefined;
  #hasChecked = false;
  #isUnfinished = false;

  /** `request` is the call's tool and arguments, by which a repeat is known before anything has been read. */
  constructor(parts: Parts, request: unknown) {
    const { ledger } = parts;
    this.#requestKey = ledger.key("request", parts.requester.principal, request);
    this.#context = {
      ...parts,
      noteSending: () => {
        this.#sending ??= ledger.record("sending", [{ key: this.#requestKey, evidence: {} }]);
        return this.#sending;
      },
      noteChanged: () => {
        this.mayHaveChanged = true;
      },
      noteUnfinished: () => {
        this.#isUnfinished = true;
      },
      noteChecked: () => {
        this.#hasChecked = true;
      },
    };
  }

  get state() {
    return this.#context.state;
  }

  create(fields: Fields, options: CreateOptions): Promise<WriteResult> {
    return createOne(this.#context, fields, options);
  }

  update(identifier: Identifier, fields: Fields, options: UpdateOptions): Promise<WriteResult> {
    return updateOne(this.#context, identifier, fields, options);
  }

  updateAll(request: BatchRequest): Promise<BatchResult> {
    return updateBatch(this.#context, request);
  }

  followUp(request: FollowUpRequest): Promise<FollowUpResult> {
    return createFollowUp(this.#context, request);
  }

  attachArticle(incidents: Row[], article: Named, isDryRun?: boolean): Promise<BatchResult> {
    return attachArticle(this.#context, incidents, article, isDryRun);
  }

  upload(incident: Row, file: Upload, isDryRun?: boolean): Promise<WriteResult> {
    return uploadOne(this.#context, incident, file, isDryRun);
  }

  /** For `doctor`'s write test, which must see what the instance does with values that the tools would refuse. */
  async sendAsGiven(method: "POST" | "PATCH", record: PreparedWrite["record"], fields: Fields): Promise<Row> {
    const { api, policy } = this.#context;
    const write: PreparedWrite = {
      title: `Write to the test incident ${record.number}?`,
      record,
      fields: Object.keys(fields),
      changes: [],
      reach: NO_REACH,
      audience: { description: "staff and the caller", isInternal: false },
      blockers: [],
      likelyRefusals: [],
      async send() {
        const { row, transactionId } = await api.write(
          "incident",
          method === "PATCH" ? record.sys_id : undefined,
          fields,
        );
        return { row: redact(row, policy), transactionId, changes: [], outcome: "stored" };
      },
    };
    return (await commit(this.#context, write, await authorize(this.#context, [write]))).row;
  }

  /** Ends a call that succeeded. */
  async succeeded() {
    const { ledger } = this.#context;
    if ((this.#sending || this.#hasChecked) && !this.#isUnfinished) await ledger.forget([this.#requestKey]);
    ledger.close(!this.#isUnfinished);
  }

  /** Ends a call that failed. A repeat that failed before it could check its earlier try is made to say so. */
  async failed(failure: Failure): Promise<Failure> {
    const { ledger, requester } = this.#context;
    const isUnknown = failure.code === "outcome_unknown" || requester.signal.aborted;
    const hasLooked = this.#sending !== undefined || this.#hasChecked;
    if (hasLooked && !isUnknown) await ledger.forget([this.#requestKey]);
    const earlier = hasLooked || isUnknown ? undefined : await orFailure(ledger.recall(this.#requestKey));
    ledger.close(!isUnknown && !this.#isUnfinished);
    if (!earlier) return failure;
    this.mayHaveChanged = true;
    const doubt =
      earlier instanceof Failure
        ? "it could not check on any earlier try"
        : "its earlier try got no clear answer and may have been stored";
    const message = `${failure.message} This call sent nothing, but ${doubt}.`;
    return new Failure(failure.code, message, failure.details);
  }
}
