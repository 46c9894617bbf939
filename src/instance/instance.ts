import { LRUCache } from "lru-cache";
import { IANAZone } from "luxon";
import { type Clock, SECOND } from "../core/clock.ts";
import { Failure, isRefusal, orFailure } from "../core/failure.ts";
import type { Api } from "../servicenow/api.ts";
import type { Term } from "../servicenow/query/query.ts";
import { allOf, where } from "../servicenow/query/query.ts";
import { isSysId, shown } from "../servicenow/row.ts";
import { Cache } from "./cache.ts";
import { meansMe } from "./choice-words.ts";
import { FilterProbes } from "./filter-probes.ts";
import { loadMe, type Me } from "./identity.ts";
import { type Directory, type Named, resolveName } from "./references.ts";
import type { Schema } from "./schema.ts";
import { loadSchema } from "./schema-sources.ts";
import { inferZone, loadClockSamples, type UserZone } from "./zone.ts";

const STOPGAP_LIFETIME = 15 * SECOND;
const MAX_GROUPS = 100;
const MAX_PAGE_ENDS = 200;

interface InstanceOptions {
  timeZone?: string;
  /** The columns of a directory that may be searched, and shown among the candidates for a name. */
  visibleColumns(directory: Directory): Directory;
}

/** What one identity can learn about the instance. Each fact is fetched on first need and kept for a while. */
export class Instance {
  readonly #cache: Cache;
  readonly #probes: FilterProbes;
  /** Where recent list pages ended, so that the next page can tell whether the list has shifted. */
  readonly pageEnds = new LRUCache<string, object>({ maxSize: MAX_PAGE_ENDS, sizeCalculation: () => 1 });

  constructor(
    private readonly api: Api,
    clock: Clock,
    private readonly options: InstanceOptions,
  ) {
    this.#cache = new Cache(clock);
    this.#probes = new FilterProbes(api, this.#cache);
  }

  get origin() {
    return this.api.origin;
  }

  now(): number {
    return this.api.now();
  }

  /** Pass this to `schema` later, to get one that was read after now. */
  get cacheGeneration(): number {
    return this.#cache.loads;
  }

  schema(table = "incident", readAfter?: number): Promise<Schema> {
    return this.#cache.get(`schema:${table}`, () => loadSchema(this.api, table), {
      lifetime: ({ loadError }) => loadError && (loadError.code === "timeout" ? STOPGAP_LIFETIME : 0),
      newerThan: readAfter,
    });
  }

  /** Undefined when the instance will not say. */
  identity(): Promise<Me | undefined> {
    return this.#cache.get("me", () => loadMe(this.api));
  }

  async me(): Promise<Me> {
    const me = await this.identity();
    if (me) return me;
    throw new Failure(
      "forbidden",
      'The instance does not say who this account is, so "me" has no meaning. Give a user name or sys_id.',
    );
  }

  async zone(): Promise<UserZone> {
    if (this.options.timeZone) return { zone: IANAZone.create(this.options.timeZone) };
    const load = async () => {
      const [me, samples] = await Promise.all([
        orFailure(this.identity()),
        orFailure(loadClockSamples(this.api)),
      ]);
      const zone = inferZone(
        me instanceof Failure ? undefined : me?.timeZone,
        samples instanceof Failure ? [] : samples,
      );
      return { ...zone, loadError: [me, samples].find((answer) => answer instanceof Failure) };
    };
    return this.#cache.get("zone", load, {
      lifetime: ({ caveat, loadError }) =>
        caveat && loadError && loadError.code !== "forbidden" ? 0 : undefined,
    });
  }

  /** Undefined when memberships cannot be read in full. */
  myGroups(): Promise<Named[] | undefined> {
    return this.#cache.get("my-groups", async () => {
      const { id } = await this.me();
      const query = allOf(where("user", "=", id));
      const page = await orFailure(
        this.api.list("sys_user_grmember", { query, fields: ["user", "group"], limit: MAX_GROUPS }),
      );
      if (page instanceof Failure) {
        if (isRefusal(page)) return undefined;
        throw page;
      }
      const rows = page.rows.filter((row) => row.values.user === id && row.values.group);
      if (rows.length !== (page.total ?? page.rows.length)) return undefined;
      // The instance promises no order, and a cursor is bound to the query that these groups go into.
      return rows
        .map((row) => ({ id: row.values.group ?? "", name: shown(row, "group") }))
        .sort((a, b) => (a.name + a.id < b.name + b.id ? -1 : 1));
    });
  }

  /** Throws unless the sign-in works and the incident table is open. */
  async assertReachable() {
    await this.api.list("incident", { query: allOf(), fields: [], limit: 1 });
  }

  ignoredAmong(table: string, terms: Term[]): Promise<Term[]> {
    return this.#probes.ignoredAmong(table, terms);
  }

  /** Whether a time in a query is read in a zone other than UTC. */
  shiftsTimes(): Promise<boolean> {
    return this.#probes.shiftsTimes();
  }

  /** Whether the instance drops terms on a field. Stricter than `ignoredAmong`: a probe that fails is an error. */
  ignoresFilterOn(field: string): Promise<boolean> {
    return this.#cache.get(`ignores:${field}`, async () => {
      const query = allOf(where(field, "ISEMPTY"), where(field, "ISNOTEMPTY"));
      const { rows, total } = await this.api.list("incident", { query, fields: [], limit: 1 });
      return Boolean(total) || rows.length > 0;
    });
  }

  /** A sys_id passes as it is; `me` is this account. `readAfter` is as for `schema`. */
  async resolve(directory: Directory, text: string, readAfter?: number): Promise<Named> {
    const name = text
      .replace(/[^\S ]/g, " ")
      .trim()
      .normalize("NFC");
    if (isSysId(name)) return { id: name.toLowerCase(), name };
    if (directory.table === "sys_user" && meansMe(name)) return this.me();
    const load = () => resolveName(this.api, this.options.visibleColumns(directory), name);
    return this.#cache.get(`name:${directory.table}:${name.toLowerCase()}`, load, { newerThan: readAfter });
  }
}
