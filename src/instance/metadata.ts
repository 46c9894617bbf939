import type { Zone } from "luxon";
import type { Settings } from "../config/schema.ts";
import { Failure, invalid, startInBackground } from "../core/failure.ts";
import type { TimeZones } from "../core/results.ts";
import type { Warnings } from "../core/warnings.ts";
import type { Me } from "./identity.ts";
import type { Instance } from "./instance.ts";
import type { Directory, Named } from "./references.ts";
import { lacksField, type Schema } from "./schema.ts";
import { disputedAmong, type UserZone } from "./zone.ts";

/** What one call knows of the instance. It holds on to each cached fact, so that none changes midway. */
export class Metadata {
  readonly #generationAtStart: number;
  readonly #schemas = new Map<string, Promise<Schema>>();
  #zone: Promise<UserZone> | undefined;

  constructor(
    readonly instance: Instance,
    private readonly warnings: Warnings,
    private readonly settings: Pick<Settings, "VALIDATE" | "RESOLVED_STATES" | "TIME_ZONE">,
  ) {
    this.#generationAtStart = instance.cacheGeneration;
  }

  get origin() {
    return this.instance.origin;
  }

  /** The time by the instance's clock, for a call that has had an answer. Before that, use `currentTime`. */
  now(): number {
    return this.instance.now();
  }

  /** Each answer tells the instance's time, and a schema in hand means that there has lately been one. */
  async currentTime(): Promise<number> {
    await this.schema();
    return this.now();
  }

  /** They are learned with the schema. Before that has been awaited this throws, as a guess would give wrong figures. */
  get resolvedStates(): string[] {
    const states = this.settings.RESOLVED_STATES ?? this.instance.resolvedStates;
    if (!states) throw new Error("The resolved states were read before the schema was awaited.");
    return states;
  }

  /** For selecting incidents, where the stock state in place of the instance's own would give a wrong answer. */
  get knownResolvedStates(): string[] {
    const { resolvedStatesError } = this.instance;
    if (resolvedStatesError && !this.settings.RESOLVED_STATES) throw resolvedStatesError;
    return this.resolvedStates;
  }

  get configuredZone() {
    return this.settings.TIME_ZONE;
  }

  /** Refuses input on the strength of metadata. That can be wrong, so a setting turns this into a warning. */
  rejectOrWarn(problem: string) {
    if (this.settings.VALIDATE === "strict") throw invalid(problem);
    this.warnings.add("unchecked", `Sent unchecked (SERVICENOW_VALIDATE=warn): ${problem}`);
  }

  /** Starts to fetch what nearly every result needs, beside the call's own requests. */
  prefetch() {
    startInBackground(this.schema());
    this.#zone ??= startInBackground(this.instance.zone());
  }

  schema(table = "incident"): Promise<Schema> {
    const schema = this.#schemas.get(table) ?? this.instance.schema(table);
    this.#schemas.set(table, schema);
    return schema;
  }

  me(): Promise<Me> {
    return this.instance.me();
  }

  /** Undefined when memberships cannot be read in full. */
  myGroups(): Promise<Named[] | undefined> {
    return this.instance.myGroups();
  }

  resolve(directory: Directory, text: string): Promise<Named> {
    return this.instance.resolve(directory, text);
  }

  /** For a write: since a name was cached, it may have passed to another record. */
  resolveAfresh(directory: Directory, text: string): Promise<Named> {
    return this.instance.resolve(directory, text, this.#generationAtStart);
  }

  /** The schema as it is now, for when the cached one is about to cause a refusal. */
  async freshSchema(table = "incident"): Promise<Schema> {
    const held = await this.schema(table);
    if (held.loadError) return held;
    const fresh = await this.instance.schema(table, this.#generationAtStart);
    if (fresh.loadError) return held;
    this.#schemas.set(table, Promise.resolve(fresh));
    return fresh;
  }

  /** The cached schema if it has the field, and otherwise a fresh one, as the field may be new. */
  async schemaFor(table: string, field: string): Promise<Schema> {
    const schema = await this.schema(table);
    return lacksField(schema, field) ? this.freshSchema(table) : schema;
  }

  async zone(): Promise<Zone> {
    this.#zone ??= this.instance.zone();
    return (await this.#zone).zone;
  }

  /** Call this with the times that were worked out from the user's wall clock. It throws if they may be wrong. */
  async checkZoneAt(times: number[]) {
    if (times.length === 0) return;
    this.#zone ??= this.instance.zone();
    const learned = await this.#zone;
    if (learned.isUnknown)
      throw invalid(
        "Your time zone could not be learned from the instance, so days and times of day have no meaning. Give times with an offset, as in 2026-04-03T00:00-03:00, or set SERVICENOW_TIME_ZONE.",
      );
    if (!(await this.instance.confirmZone(learned, times)))
      throw new Failure(
        "conflict",
        `Incidents from that time show that your time zone is not ${learned.zone.name}, as it had seemed. It has been learned again: repeat the call.`,
      );
  }

  /** For a time that is to be stored. No incident need lie near it, so zones that fit must all agree on it. */
  async checkZoneToStore(time: number) {
    await this.checkZoneAt([time]);
    if (disputedAmong(await this.instance.zone(), [time]).length > 0)
      throw invalid(
        "The instance does not show whether your clocks change before that day. Give the time with its offset, as in 2026-04-03T09:00-03:00.",
      );
  }

  /** What it takes to show a result. */
  async view(): Promise<{ zone: Zone; schema: Schema }> {
    return { zone: await this.zone(), schema: await this.schema() };
  }

  async timeZones(): Promise<TimeZones> {
    return { stored: "UTC", user: (await this.zone()).name };
  }
}
