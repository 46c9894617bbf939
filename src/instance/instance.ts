import { LRUCache } from "lru-cache";
import { IANAZone } from "luxon";
import { type Clock, DAY, SECOND } from "../core/clock.ts";
import { Failure, isRefusal, orFailure } from "../core/failure.ts";
import type { Api } from "../servicenow/api.ts";
import type { Term } from "../servicenow/query/query.ts";
import { allOf, where } from "../servicenow/query/query.ts";
import { isSysId, shown } from "../servicenow/row.ts";
import { Cache, TTL } from "./cache.ts";
import { meansMe } from "./choice-words.ts";
import { fitsAll } from "./clock-changes.ts";
import type { ClockSample } from "./display-time.ts";
import type { EmptyOrder } from "./empty-order.ts";
import { emptyOrderOf } from "./empty-order.ts";
import { emptyAndNot, FilterProbes } from "./filter-probes.ts";
import { loadMe, type Me } from "./identity.ts";
import { type Directory, type Named, resolveName } from "./references.ts";
import { learnResolvedStates } from "./resolved-states.ts";
import { Role } from "./role.ts";
import type { Schema } from "./schema.ts";
import { loadSchema } from "./schema-sources.ts";
import { STATE } from "./stock.ts";
import {
  disputedAmong,
  inferZone,
  loadClockSamples,
  loadSamplesAround,
  loadSeasonSamples,
  type UserZone,
  zoneFitting,
} from "./zone.ts";

const STOPGAP_LIFETIME = 15 * SECOND;
const MAX_GROUPS = 100;
const MAX_PAGE_ENDS = 200;
const MAX_SOLE_NAMES = 500;

interface InstanceOptions {
  timeZone?: string;
  /** The columns of a directory that may be searched, and shown among the candidates for a name. */
  visibleColumns(directory: Directory): Directory;
}

/** What one identity can learn about the instance. Each fact is fetched on first need and kept for a while. */
export class Instance {
  readonly #cache: Cache;
  readonly #probes: FilterProbes;
  readonly role: Role;
  /** Times that showed a learned zone to be wrong, kept for when it is learned again. */
  #corrections: ClockSample[] = [];
  /** As last learned, with the schema of incidents. Undefined until that has been read. */
  resolvedStates: string[] | undefined;
  /** Set while those are only the stock state, as a passing failure kept them from being learned. */
  resolvedStatesError: Failure | undefined;
  /** Names in a field of the incidents that were lately found to be borne by one record alone. */
  readonly soleNames: LRUCache<string, true>;
  /** Where recent list pages ended, so that the next page can tell whether the list has shifted. */
  readonly pageEnds = new LRUCache<string, object>({ maxSize: MAX_PAGE_ENDS, sizeCalculation: () => 1 });

  constructor(
    private readonly api: Api,
    clock: Clock,
    private readonly options: InstanceOptions,
  ) {
    this.#cache = new Cache(clock);
    this.soleNames = new LRUCache({
      maxSize: MAX_SOLE_NAMES,
      sizeCalculation: () => 1,
      ttl: TTL,
      ttlResolution: 0,
      perf: clock,
    });
    this.#probes = new FilterProbes(api, this.#cache);
    this.role = new Role(api, this.#cache, this);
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
    const load = async () => {
      const schema = await loadSchema(this.api, table);
      if (table === "incident") await this.#learnResolvedStates(schema);
      return schema;
    };
    return this.#cache.get(`schema:${table}`, load, {
      lifetime: ({ loadError }) => loadError && (loadError.code === "timeout" ? STOPGAP_LIFETIME : 0),
      newerThan: readAfter,
    });
  }

  async #learnResolvedStates(schema: Schema) {
    const isUnread = schema.source === "none";
    if (isUnread && this.resolvedStates && !this.resolvedStatesError) return;
    this.resolvedStates = isUnread ? [STATE.resolved] : await learnResolvedStates(this.api, schema);
    this.resolvedStatesError = isUnread ? schema.loadError : undefined;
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

  async zone(readAfter?: number): Promise<UserZone> {
    if (this.options.timeZone) return { zone: IANAZone.create(this.options.timeZone) };
    const load = async (): Promise<UserZone & { loadError?: Failure }> => {
      const [me, latest] = await Promise.all([
        orFailure(this.identity()),
        orFailure(loadClockSamples(this.api, this.role)),
      ]);
      const named = zoneFitting(
        me instanceof Failure ? undefined : me?.timeZone,
        latest instanceof Failure ? [] : latest,
      );
      if (named) return { zone: named };
      const answers = [latest, latest instanceof Failure ? [] : await orFailure(loadSeasonSamples(this.api))];
      const samples = answers.flatMap((answer) => (answer instanceof Failure ? [] : answer));
      const loadError = [me, ...answers].find((answer) => answer instanceof Failure);
      return { ...inferZone([...samples, ...this.#corrections]), loadError };
    };
    return this.#cache.get("zone", load, {
      lifetime: ({ loadError }) => (loadError && loadError.code !== "forbidden" ? 0 : undefined),
      newerThan: readAfter,
    });
  }

  /**
   * Whether a learned zone is right for the incidents around these times. Where zones that fit disagree, an
   * incident near that time settles it, and with none near, the difference moves no incident.
   */
  async confirmZone(learned: UserZone, times: number[]): Promise<boolean> {
    const disputed = disputedAmong(learned, times);
    if (disputed.length === 0) return true;
    const days = [Math.min(...disputed), Math.max(...disputed)].map((time) => Math.floor(time / DAY));
    const samples = await this.#cache.get(`clocks:${days}`, () => loadSamplesAround(this.api, disputed));
    if (fitsAll(learned.zone, samples)) return true;
    this.#corrections = samples;
    await this.zone(this.cacheGeneration);
    return false;
  }

  /** An instance that shows neither order is taken to run on MariaDB. A cursor's own check catches it if not. */
  async emptyOrder(): Promise<EmptyOrder> {
    const load = () => emptyOrderOf((request) => this.api.list("incident", request));
    const order = await orFailure(this.#cache.get("empty-order", load));
    if (order instanceof Failure && !isRefusal(order)) throw order;
    return order === "last" ? "last" : "first";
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

  /** Whether the instance drops terms on a field. Stricter than `ignoredAmong`: a refused probe is an error. */
  ignoresFilterOn(field: string): Promise<boolean> {
    return this.#cache.get(`ignores:${field}`, async () => {
      const query = allOf(...emptyAndNot(field));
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
