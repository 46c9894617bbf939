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
import { spelledOut } from "../output/quoting.ts";
import type { Store } from "../store/store.ts";

const VALID_SECONDS = 10 * 60;
const QUESTION = "approval";

/** Ends a call so that the client can ask the person, and call again with the answer. */
export class ApprovalNeeded extends Error {
  constructor(readonly question: InputRequiredResult) {
    super("A person must approve this write");
  }
}

interface Ticket {
  subject: string;
  nonce: string;
}

/** Signed tickets that tie a person's yes to one write. Replicas that share the key honour each other's. */
export class Approvals {
  readonly #codec;

  /** `used` remembers which tickets have been spent. */
  constructor(
    private readonly used: Store,
    key: Uint8Array | string = randomBytes(32),
  ) {
    this.#codec = createRequestStateCodec<Ticket>({ key, ttlSeconds: VALID_SECONDS });
  }

  /** `binding` is the user, tool and arguments. The summary is bound too, as a name may resolve anew. */
  async require(context: ServerContext, request: { summary: string; binding: unknown[] }): Promise<void> {
    const subject = fingerprint(...request.binding, request.summary);
    const state = context.mcpReq.requestState();
    const ticket =
      typeof state === "string" ? await this.#codec.verify(state, context).catch(() => undefined) : undefined;
    const answer = inputResponse(context.mcpReq.inputResponses, QUESTION);
    if (ticket?.subject === subject && answer.kind === "elicit" && (await this.#spend(ticket))) {
      if (answer.action === "accept" && answer.content?.approve === true) return;
      throw new Failure(
        "policy",
        "The person did not approve this write. Do not try it another way; ask them what they want.",
      );
    }
    const question = inputRequired.elicit({
      message: spelledOut(request.summary),
      requestedSchema: {
        type: "object",
        properties: { approve: { type: "boolean", title: "Approve" } },
        required: ["approve"],
      },
    });
    const requestState = await this.#codec.mint({ subject, nonce: randomUUID() }, context);
    throw new ApprovalNeeded(inputRequired({ inputRequests: { [QUESTION]: question }, requestState }));
  }

  /** True the first time only. The mark outlasts the ticket, in case the replicas' clocks differ. */
  async #spend({ nonce }: Ticket): Promise<boolean> {
    return (await this.used.increment(`approval-${nonce}`, 1, 2 * VALID_SECONDS * SECOND)).count === 1;
  }
}
