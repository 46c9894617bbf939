// An access rule can make the instance drop a term and answer as if it had not been asked. The rows of one
// page often cannot show that, so each kind of term is tried once in a form that no record can meet.
import { Failure, failedWith, orFailure } from "../core/failure.ts";
import type { Api } from "../servicenow/api.ts";
import { allOf, type Query, type Related, search, type Term, where } from "../servicenow/query/query.ts";
import { STORED_TIME } from "../servicenow/row.ts";
import type { Cache } from "./cache.ts";
import { shiftsTimeLiterals } from "./time-literals.ts";

export const NO_RECORD = "0".repeat(31).concat("1");
export const NO_SUCH_WORD = "zqxjkvwpfh";
/** These fall under a column's `query_match` rule, and all other operators under `query_range`. */
const MATCH_OPERATORS = ["=", "!=", "IN", "NOT IN", "ISEMPTY", "ISNOTEMPTY", "DYNAMIC"];
/** A dropped term on one of these shows in the first row, unless it is a range. */
const IDENTIFYING = /^(sys_id|number|task|task\.number|sys_tags.*|variables\..*)$/;
/** Keeps a probe to an indexed part of a large table, and keeps a branch alive when the rest of it is dropped. */
const ANCHOR = where("active", "=", "true");

/** Where no total is given only a row shows a match, and access rules may hide the first few. */
const ROWS_ASKED = 20;

interface Probe {
  name: string;
  /** No record meets these together. */
  terms: Term[];
  /** Every record meets this. It shows an instance that answers a term it cannot read with no rows. */
  control?: Term;
}

/** One term that every record meets, and one of the same kind that none does. */
export type Pair = [met: Term, broken: Term];

/** An instance that drops only the markers applies the inner term to the outer table, and so fails the first. */
export function relatedListPair(list: Related): Pair {
  const clauses = [[where("sys_id", "=", NO_RECORD)]];
  return [
    { ...list, count: "=0", clauses },
    { ...list, count: ">=1", clauses },
  ];
}

/** Were the carets a separator, each tail would be a term of its own, and turn the answer round. */
export const caretPair = (number: string): Pair => [
  where("number", "!=", `x^sys_id=${NO_RECORD}`),
  where("number", "=", `${number}^sys_idISNOTEMPTY`),
];

/** No record meets both. */
export const emptyAndNot = (field: string) => [where(field, "ISEMPTY"), where(field, "ISNOTEMPTY")];

const pairProbe = (name: string, [control, broken]: Pair): Probe => ({ name, terms: [broken], control });

const caretProbeFor = (term: Term) =>
  term.kind === "condition" && term.value.includes("^") ? pairProbe("caret", caretPair("x")) : undefined;

function probeFor(term: Term): Probe | undefined {
  if (term.kind === "search") return { name: term.mode, terms: [search(term.mode, NO_SUCH_WORD)] };
  if (term.kind === "related") return pairProbe(`related ${term.table}`, relatedListPair(term));
  const { field, operator, value } = term;
  if (IDENTIFYING.test(field) && !(operator === "<" && /^(sys_id|number)$/.test(field))) return undefined;
  if (MATCH_OPERATORS.includes(operator)) return { name: `match ${field}`, terms: emptyAndNot(field) };
  const bound = STORED_TIME.test(value) ? "2000-01-01 00:00:00" : "1";
  return { name: `range ${field} ${bound}`, terms: [where(field, "<", bound), where(field, ">", bound)] };
}

const hasTimeLiteral = (term: Term) =>
  term.kind === "condition" && term.value.split("@").some((bound) => STORED_TIME.test(bound));

/** A term whose probe is refused is not known to be applied, and so it is tested on the rows. */
function distrustIfRefused(error: unknown): true {
  if (failedWith(error, "forbidden", "not_found", "rejected", "invalid_input")) return true;
  throw error;
}

export class FilterProbes {
  /** By table: the probes that have been asked for in this turn of the event loop, to go out as one request. */
  readonly #batches = new Map<string, { probes: Probe[]; matchesAny: Promise<boolean> }>();

  constructor(
    private readonly api: Api,
    private readonly cache: Cache,
  ) {}

  /** The terms that the instance drops or misreads, or will not let be tried. It throws if a probe gets no answer. */
  async ignoredAmong(table: string, terms: Term[]): Promise<Term[]> {
    const load = (probe: Probe) =>
      this.cache.get(`ignores:${table}:${probe.name}`, () => this.#try(table, probe));
    const verdicts = terms.map(async (term) => {
      const probes = [probeFor(term), caretProbeFor(term)].filter((probe) => probe !== undefined);
      return (await Promise.all(probes.map((probe) => load(probe).catch(distrustIfRefused)))).includes(true);
    });
    const [isIgnored, shiftsTimes] = await Promise.all([
      Promise.all(verdicts),
      terms.some(hasTimeLiteral) && this.shiftsTimes().catch(distrustIfRefused),
    ]);
    return terms.filter((term, index) => isIgnored[index] || (shiftsTimes && hasTimeLiteral(term)));
  }

  shiftsTimes(): Promise<boolean> {
    return this.cache.get("shifts-times", () => shiftsTimeLiterals(this.api));
  }

  async #try(table: string, probe: Probe): Promise<boolean> {
    if (probe.control) {
      const [meetsBroken, meetsControl] = await Promise.all(
        [probe.terms, [probe.control]].map((terms) => this.#matches(table, allOf(ANCHOR, ...terms))),
      );
      return meetsBroken || !meetsControl;
    }
    const isPlain = probe.terms.every(({ kind }) => kind === "condition");
    if (isPlain && !(await this.#inBatch(table, probe))) return false;
    return this.#matches(table, allOf(ANCHOR, ...probe.terms));
  }

  /** False if no probe of the batch matched, which on a healthy instance settles them all. */
  #inBatch(table: string, probe: Probe): Promise<boolean> {
    const send = async (probes: Probe[]) => {
      await new Promise(setImmediate);
      this.#batches.delete(table);
      const branches = probes.flatMap(({ terms }) => allOf(ANCHOR, ...terms).branches);
      const outcome = await orFailure(this.#matches(table, { branches, sorts: [] }));
      // One forbidden column fails the whole batch, and so each is then tried alone.
      if (outcome instanceof Failure && outcome.code !== "forbidden" && outcome.code !== "invalid_input")
        throw outcome;
      return outcome !== false;
    };
    const probes = this.#batches.get(table)?.probes ?? [];
    const matchesAny = this.#batches.get(table)?.matchesAny ?? send(probes);
    probes.push(probe);
    this.#batches.set(table, { probes, matchesAny });
    return matchesAny;
  }

  async #matches(table: string, query: Query): Promise<boolean> {
    const { rows, total } = await this.api.list(table, { query, fields: [], limit: ROWS_ASKED });
    return Boolean(total) || rows.length > 0;
  }
}
