import type { Settings } from "../config/schema.ts";
import type { Clock } from "../core/clock.ts";
import { Warnings } from "../core/warnings.ts";
import type { Recollection, ShownMemory } from "../policy/shown/memory.ts";
import type { Progress, Reader } from "../records/reader.ts";
import type { Api } from "../servicenow/api.ts";
import type { Store } from "../store/store.ts";
import type { WriteCap } from "./cap.ts";
import type { CallStatus } from "./idempotency/call-status.ts";
import type { Ledger } from "./idempotency/ledger.ts";

/** Who is asking, and the ways back to them. */
export interface Requester {
  tool: string;
  client: string;
  /** The name that a team server knows the person or program by. */
  principal?: string;
  signal: AbortSignal;
  /** Set where an assistant makes the call, as they stop waiting after a minute. */
  isHosted?: boolean;
  progress: Progress;
  /** Returns only if a person has approved exactly this. Absent where the client cannot ask one. */
  approve?(description: string): Promise<void>;
}

/** What an account's writes leave in this process. */
export interface WriteState {
  cap: WriteCap;
  /** What the instance was last seen to do with a sys_id of our choosing. */
  clientSysId: "unknown" | "honoured" | "ignored" | "refused";
}

/** What writes/ works with. `Writer` keeps it to itself, as it holds the connection. */
export interface WriteContext extends Reader {
  api: Api;

  ledger: Ledger;
  store: Store;
  shown: ShownMemory;
  /** What this identity was shown before this call. */
  recall(): Promise<Recollection>;
  state: WriteState;
  requester: Requester;
  settings: Pick<Settings, "AUDIT_LOG" | "USERNAME" | "OIDC_ISSUER">;
  clock: Clock;
  call: CallStatus;
}

/** Several people or programs act through one account, so the instance cannot say which of them did a thing. */
export const isAccountShared = (parts: {
  requester: Pick<Requester, "principal">;
  settings: Pick<Settings, "OIDC_ISSUER">;
}) => parts.requester.principal !== undefined && !parts.settings.OIDC_ISSUER;

/** The context with warnings of its own, which stay with one write of a call. */
export const withOwnWarnings = (context: WriteContext): WriteContext => ({
  ...context,
  warnings: new Warnings(),
});
