import { randomBytes, randomUUID } from "node:crypto";
import {
  createRequestStateCodec,
  type InputRequiredResult,
  inputRequired,
  inputResponse,
  type ServerContext,
} from "@modelcontextprotocol/server";
import { SECOND } from "../core/clock.ts";
import { Failure } from "../core/failure.ts";
import { fingerprint } from "../core/fingerprint.ts";
import { cutAbridged } from "../core/words.ts";
import { approvalRequest } from "../output/messages.ts";
import type { Output } from "../output/output.ts";
import type { Store } from "../store/store.ts";

const VALID_SECONDS = 10 * 60;
/** A person is asked once more if the write has changed while they read it, and no more than that. */
const MAX_ROUNDS = 2;
const REQUEST_KEY = "approval";

/** Ends a call so that the client can ask the person, and call again with the answer. */
export class ApprovalNeeded extends Error {
  constructor(
    private readonly summary: string,
    private readonly requestState: string,
  ) {
    super("A person must approve this write");
  }

  question(output: Output): InputRequiredResult {
    const request = inputRequired.elicit(approvalRequest(output, this.summary));
    return inputRequired({ inputRequests: { [REQUEST_KEY]: request }, requestState: this.requestState });
  }
}

const declined = () =>
  new Failure(
    "policy",
    "The person did not approve this write. Do not try it another way; ask them what they want.",
    { reasons: [{ code: "declined" }] },
  );

interface ApprovalToken {
  subject: string;
  nonce: string;
  /** The fingerprint of the call, and how many times it has asked. */
  call: string;
  round: number;
}

/** Signed tokens that tie a person's approval to one write. Replicas that share the key honour each other's. */
export class Approvals {
  readonly #codec;

  /** `used` remembers which tokens have been spent. */
  constructor(
    private readonly used: Store,
    key: Uint8Array | string = randomBytes(32),
  ) {
    this.#codec = createRequestStateCodec<ApprovalToken>({ key, ttlSeconds: VALID_SECONDS });
  }

  /** `binding` is the user, tool and arguments. The summary is bound too, as a name may resolve to another record next time. */
  async require(context: ServerContext, request: { summary: string; binding: unknown[] }): Promise<void> {
    const subject = fingerprint(...request.binding, cutAbridged(request.summary));
    const state = context.mcpReq.requestState();
    const token =
      typeof state === "string" ? await this.#codec.verify(state, context).catch(() => undefined) : undefined;
    const answer = inputResponse(context.mcpReq.inputResponses, REQUEST_KEY);
    if (token?.subject === subject && answer.kind === "elicit" && (await this.#spend(token))) {
      if (answer.action === "accept" && answer.content?.approve === true) return;
      throw declined();
    }

    const call = fingerprint(...request.binding);
    const askedBefore =
      token?.call === call && answer.kind === "elicit" && token.subject !== subject ? token.round : 0;
    if (askedBefore > 0 && answer.kind === "elicit") {
      if (answer.action !== "accept" || answer.content?.approve !== true) throw declined();
      if (askedBefore >= MAX_ROUNDS)
        throw new Failure(
          "conflict",
          "The record changed each time that the person was asked, so no approval covers the write. Read it again, and try later.",
        );
    }

    const requestState = await this.#codec.mint(
      { subject, nonce: randomUUID(), call, round: askedBefore + 1 },
      context,
    );
    throw new ApprovalNeeded(request.summary, requestState);
  }

  /** True the first time only. Its entry in the store outlasts the token, in case the replicas' clocks differ. */
  async #spend({ nonce }: ApprovalToken): Promise<boolean> {
    return (await this.used.increment(`approval-${nonce}`, 1, 2 * VALID_SECONDS * SECOND)).count === 1;
  }
}
