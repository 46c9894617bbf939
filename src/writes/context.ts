import type { Settings } from "../config/schema.ts";
import type { Clock } from "../core/clock.ts";
import type { Progress, Reader } from "../records/reader.ts";
import type { Api } from "../servicenow/api.ts";
import type { Store } from "../store/store.ts";
import type { Family } from "../tables/incident/family.ts";
import type { WriteCap } from "./cap.ts";
import type { Ledger } from "./idempotency/ledger.ts";

/** Who is asking, and the ways back to them. */
export interface Requester {
  tool: string;
  client: string;
  /** The name that a team server knows the person or program by. */
  principal?: string;
  signal: AbortSignal;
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
  family: Family;
  ledger: Ledger;
  store: Store;
  state: WriteState;
  requester: Requester;
  settings: Pick<Settings, "AUDIT_LOG" | "USERNAME">;
  clock: Clock;
  /** Called before each send. */
  noteSending(): Promise<void>;
  /** Called once a write may have been stored. */
  noteChanged(): void;
  /** Called once it is known what became of any earlier try of this call. */
  noteChecked(): void;
  /** Called when part of a batch failed. What was stored then counts as unanswered, for the repeat to find. */
  noteUnfinished(): void;
}
