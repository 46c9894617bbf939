// An account cannot read its own roles, so that it has none is told from what the instance shows it.
import { Failure, orFailure } from "../core/failure.ts";
import type { Api } from "../servicenow/api.ts";
import type { Page } from "../servicenow/page.ts";
import { meets } from "../servicenow/query/match.ts";
import { allOf, type Condition, type Query, sorted, where } from "../servicenow/query/query.ts";
import type { Cache } from "./cache.ts";
import type { Me } from "./identity.ts";

const ROWS_SAMPLED = 200;
const FIELDS = ["caller_id", "opened_by", "watch_list", "work_notes"];

export const NO_ROLE =
  "This account seems to have no itil role: it is in no group that can be seen, reads no work notes, and of the latest incidents sees only its own. So answers cover only those that it raised or watches. SERVICENOW_MODE=requester has tools made for that.";

/** The person is its caller or whom it is for, opened it, or watches it. */
export const ownTickets = (table: string, userId: string): Condition[] => [
  where(table === "incident" ? "caller_id" : "requested_for", "=", userId),
  where("opened_by", "=", userId),
  where("watch_list", "LIKE", userId),
];

export class Role {
  /** As last judged. */
  isMissing = false;
  #isInDoubt = false;

  constructor(
    private readonly api: Api,
    private readonly cache: Cache,
    private readonly instance: { me(): Promise<Me>; myGroups(): Promise<unknown[] | undefined> },
  ) {}

  /** Only a page of incidents that is mostly withheld raises the question, so most agents never pay for it. */
  notice({ rows, total }: Page, limit: number, offset = 0) {
    if (rows.length * 2 < Math.min(limit, (total ?? 0) - offset)) this.#isInDoubt = true;
  }

  async ownIncidents(): Promise<Query> {
    return allOf(ownTickets("incident", (await this.instance.me()).id));
  }

  /** Brings `isMissing` up to date. A check that fails changes nothing. */
  async judge(): Promise<boolean> {
    if (!this.#isInDoubt) return false;
    const verdict = await orFailure(this.cache.get("no-role", () => this.#showsEverySign()));
    if (!(verdict instanceof Failure)) this.isMissing = verdict;
    return this.isMissing;
  }

  /** An agent with narrow row access reads work notes, or is in a group, or sees someone else's incident. */
  async #showsEverySign(): Promise<boolean> {
    const read = async (query: Query, limit: number) =>
      (await this.api.list("incident", { query, fields: FIELDS, limit })).rows;
    const own = await read(await this.ownIncidents(), 5);
    if (own.length === 0 || own.some(({ values }) => "work_notes" in values)) return false;
    const [{ id }, groups, latest] = await Promise.all([
      this.instance.me(),
      this.instance.myGroups(),
      read(sorted(allOf(), "-sys_updated_on"), ROWS_SAMPLED),
    ]);
    // The scope is tested on each row, which takes the fields that say whose it is.
    return (
      !groups?.length &&
      [...own, ...latest].every((row) => ownTickets("incident", id).some((term) => meets(row, term)))
    );
  }
}
