import { randomUUID } from "node:crypto";
import { MINUTE } from "../../core/clock.ts";
import { Failure, orFailure } from "../../core/failure.ts";
import { NO_RECORD, NO_SUCH_WORD } from "../../instance/filter-probes.ts";
import { STATE } from "../../instance/stock.ts";
import { readJournal } from "../../records/journal/read.ts";
import type { Records } from "../../records/records.ts";
import { havingSla } from "../../records/slas.ts";
import { viaTask } from "../../records/spec.ts";
import { allOf, type Clause, search, type Term, where } from "../../servicenow/query/query.ts";
import { fromStoredTime, type Row } from "../../servicenow/row.ts";
import { INCIDENTS } from "../../tables/incident/table.ts";
import type { Fields } from "../../tables/planned.ts";
import type { Call } from "../call.ts";
import { createIncident } from "../incidents/create.ts";

const TITLE = "[servicenow-mcp write test] Ignore this; it is cancelled at once";
const NOTE = "Write test: a < b\n\nSecond paragraph";
const FIELDS_WRITTEN = ["short_description", "description", "work_notes", "location", "priority", "state"];
const WRITES = 11;
/** Past the 4,000 characters that the dictionary gives a description. */
const LONG_DESCRIPTION = "Write test".padEnd(5000, ".");

export const NOT_TRIED = "not tried";

/** Fixed words only, so that a report can be shared. */
export interface Observation {
  behaviour: string;
  observed: string;
  assumed: string;
}

interface TrialContext {
  call: Call;
  id: string;
  patch(fields: Fields): Promise<Row>;
  read(): Promise<Row>;
  /** Whether the test incident meets these terms. */
  meets(...terms: (Term | Clause)[]): Promise<boolean>;
  post(fields: Fields): Promise<Row>;
}

const version = ({ values }: Row) => Number(values.sys_mod_count);
const yesNo = (isSo: boolean) => (isSo ? "yes" : "no");

/** Whether the instance answers these terms with anything. The rows are not held to them, as that is the question. */
async function hasAny(records: Records, ...terms: (Term | Clause)[]): Promise<boolean> {
  const { rows, total } = await records.find({
    query: allOf(...terms),
    expected: allOf(),
    fields: [],
    limit: 1,
  });
  return rows.length > 0 || Boolean(total);
}

const TRIALS: [behaviour: string, assumed: string, run: (trial: TrialContext) => Promise<string>][] = [
  ["A client's sys_id is", "honoured", async ({ call }) => call.writer.state.clientSysId],
  [
    "A second POST of that sys_id is",
    "refused",
    async ({ call, id, post, read }) => {
      if (call.writer.state.clientSysId !== "honoured") return NOT_TRIED;
      const outcome = await orFailure(post({ sys_id: id, short_description: `${TITLE} (2)` }));
      if ((await read()).values.short_description !== TITLE) return "written over the first";
      return outcome instanceof Failure ? "refused" : "accepted";
    },
  ],
  [
    "A PATCH's answer holds its note, with author and time",
    "yes",
    async ({ call, patch }) => {
      const [entry] = await readJournal(call, await patch({ work_notes: NOTE }), ["work_notes"]);
      const isOnTime = Math.abs(fromStoredTime(entry?.time ?? "") - call.metadata.now()) < 2 * MINUTE;
      return yesNo(isOnTime && entry?.author === (await call.metadata.instance.identity())?.name);
    },
  ],
  [
    "The journal shows a note exactly as written",
    "yes",
    async ({ call, read }) =>
      yesNo((await readJournal(call, await read(), ["work_notes"])).some(({ text }) => text === NOTE)),
  ],
  [
    "A note raises sys_mod_count by",
    "1",
    async ({ patch, read }) => {
      const before = await read();
      const after = await patch({ work_notes: "Write test" });
      return String(version(after) - version(before));
    },
  ],
  [
    "A PATCH that changes nothing raises it by",
    "0",
    async ({ patch }) => {
      const first = await patch({ description: "a^b" });
      const second = await patch({ description: "a^b" });
      return String(version(second) - version(first));
    },
  ],
  [
    "^^ in a query is a caret",
    "yes",
    async ({ meets }) =>
      yesNo(
        (await meets(where("description", "=", "a^b"))) && !(await meets(where("description", "=", "a^c"))),
      ),
  ],
  [
    "null clears a field",
    "no",
    async ({ patch }) => yesNo((await patch({ description: null })).values.description === ""),
  ],
  [
    "Text past a field's length is cut",
    "yes",
    async ({ patch }) => {
      const tooLong = TITLE.padEnd(2000, ".");
      const { values } = await patch({ short_description: tooLong, description: LONG_DESCRIPTION });
      return yesNo(values.short_description !== tooLong);
    },
  ],
  // The trial above wrote it, so that the test takes no more of the hourly cap.
  [
    "Text past a long field's length is kept",
    "yes",
    async ({ read }) => {
      const { description = "" } = (await read()).values;
      return description.startsWith("Write test") ? yesNo(description === LONG_DESCRIPTION) : NOT_TRIED;
    },
  ],
  [
    "A reference to no record is stored, and shown empty",
    "yes",
    async ({ patch }) => {
      const { values, labels } = await patch({ location: NO_RECORD });
      return yesNo(values.location === NO_RECORD && labels.location === "");
    },
  ],
  // One step up from the lowest, so that a priority that does take pages nobody.
  [
    "A written priority is overwritten",
    "yes",
    async ({ patch, read }) => {
      const priority = (await read()).values.priority === "4" ? "5" : "4";
      return yesNo((await patch({ priority })).values.priority !== priority);
    },
  ],
  [
    "A term on an unknown field is dropped",
    "yes",
    async ({ meets }) => yesNo(await meets(where("u_no_such_field", "=", "1"))),
  ],
  [
    "IR_OR_QUERY is applied",
    "yes",
    async ({ meets }) => yesNo(!(await meets(search("IR_OR_QUERY", NO_SUCH_WORD)))),
  ],
  [
    "RLQUERY is applied",
    "yes",
    async ({ meets }) => yesNo(!(await meets(havingSla([[where("sys_id", "=", NO_RECORD)]])))),
  ],
  [
    "A dot-walk through task.ref_incident is applied",
    "yes",
    async ({ call }) => {
      const any = await orFailure(call.slas.find({ query: allOf(), fields: [], limit: 1 }));
      if (any instanceof Failure || any.rows.length === 0) return NOT_TRIED;
      return yesNo(!(await hasAny(call.slas, where(viaTask("caller_id"), "=", NO_RECORD))));
    },
  ],
];

/** Creates one marked incident, tries on it what no document confirms, and cancels it. */
export async function runWriteTrial(
  call: Call,
): Promise<{ number: string; isCancelled: boolean; observations: Observation[] }> {
  // A trial that the policy stopped halfway would leave its incident open.
  call.policy.assertWritable(FIELDS_WRITTEN, true);
  const overCap = await call.writer.state.cap.blocker(WRITES);
  if (overCap) throw overCap;
  const [me, groups] = await Promise.all([call.metadata.instance.identity(), call.policy.groups()]);
  const owners = { ...(me && { caller_id: me.id }), ...(groups?.[0] && { assignment_group: groups[0].id }) };
  const created = await createIncident(call, {
    short_description: TITLE,
    fields: owners,
    idempotency_key: randomUUID(),
  });
  const [id, number] = [String(created.sys_id), String(created.number)];
  const record = { id, values: { number }, labels: {} };
  const send = async (method: "POST" | "PATCH", fields: Fields) =>
    (await call.writer.runOne(call.writer.unchecked(INCIDENTS, method, record, fields))).row;
  const trial: TrialContext = {
    call,
    id,
    patch: (fields) => send("PATCH", fields),
    post: (fields) => send("POST", { ...owners, ...fields }),
    read: () => call.incidents.locate({ field: "sys_id", value: id }),
    meets: (...terms) => hasAny(call.incidents, where("sys_id", "=", id), ...terms),
  };
  const observations: Observation[] = [];
  const said = (outcome: string | Failure) =>
    outcome instanceof Failure
      ? `${outcome.code}${outcome.details.status ? ` (HTTP ${outcome.details.status})` : ""}`
      : outcome;
  for (const [behaviour, assumed, run] of TRIALS)
    observations.push({ behaviour, assumed, observed: said(await orFailure(run(trial))) });

  const ended = await orFailure(
    trial.patch({ short_description: TITLE, description: "", location: "", state: STATE.canceled }),
  );
  const isCancelled = !(ended instanceof Failure) && ended.values.state === STATE.canceled;
  const observed =
    ended instanceof Failure ? said(ended) : yesNo(isCancelled && ended.values.active === "false");
  return {
    number,
    isCancelled,
    observations: [
      ...observations,
      {
        behaviour: "An empty string clears a field",
        assumed: "yes",
        observed: ended instanceof Failure ? NOT_TRIED : yesNo(ended.values.description === ""),
      },
      { behaviour: "Cancelling needs no other field, and ends `active`", assumed: "yes", observed },
    ],
  };
}
