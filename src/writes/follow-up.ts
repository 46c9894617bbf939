// A problem or an incident task, raised from incidents.
import { Failure, orFailure } from "../core/failure.ts";
import { unredacted } from "../policy/redaction.ts";
import { otherTask } from "../records/spec.ts";
import { allOf, anyOf, where } from "../servicenow/query/query.ts";
import { BLANK_ROW } from "../servicenow/row.ts";
import { audienceOf } from "../tables/audience.ts";
import { type BatchResult, updateBatch } from "./batch.ts";
import type { WriteContext } from "./context.ts";
import { keyedSysId, NEW_RECORDS } from "./idempotency/new-records.ts";
import {
  type InsertRequest,
  inInsertTurn,
  insertOne,
  plannedChanges,
  prepareInsert,
} from "./kinds/create.ts";
import type { Target } from "./kinds/targets.ts";
import { withListsEdited } from "./plan/lists.ts";
import { columnsFor, type Fields } from "./plan/normalise.ts";
import { type Planned, planFields, plannedValue } from "./plan/resolve.ts";
import type { BatchRequest } from "./prepare-batch.ts";
import type { WriteResult } from "./prepared.ts";

export interface FollowUpRequest {
  table: "problem" | "incident_task";
  /** The first is the one that the record is raised from. */
  targets: Target[];
  fields: Fields;
  /** Values taken from the first incident, which `fields` overrides. */
  copied: Planned[];
  idempotencyKey?: string;
  isDryRun?: boolean;
}

export interface FollowUpResult {
  created: WriteResult;
  /** For a problem: the incidents that were still to be linked to it. */
  links?: BatchResult;
}

const LINK_FIELD = "problem_id";
const SOURCE_FIELD = "first_reported_by_task";
const MAX_EARLIER = 50;
/** An approval is for this name, as the problem has no number yet. */
const NEW_PROBLEM = "the new problem";

async function insertFor(context: WriteContext, request: FollowUpRequest): Promise<InsertRequest> {
  const { table, targets, copied, idempotencyKey, isDryRun } = request;
  const { policy, warnings } = context;
  const kind = NEW_RECORDS[table];
  const named = withListsEdited(
    warnings,
    await planFields(context, await columnsFor(context, request.fields, true), table),
    BLANK_ROW,
  );
  const plan = [...named, ...copied.filter(({ field }) => plannedValue(named, field.name) === undefined)];
  if (!(await policy.covers(plannedValue(plan, "assignment_group")?.toLowerCase())))
    throw await policy.outOfScope(`The new ${kind.noun} would be`);
  // The caller sees neither kind of record, but the people on its lists do.
  const lists = audienceOf(
    policy,
    plan.filter(({ field }) => field.kind === "list"),
    BLANK_ROW,
  );
  return {
    kind,
    plan,
    isDryRun,
    keyedId: idempotencyKey ? await keyedSysId(context, kind, idempotencyKey) : undefined,
    // Copied values can change between two tries, so a repeat is known by what was asked.
    asked: [targets.map(({ row }) => row.id).sort(), request.fields],
    describe: async () => ({
      title: `New ${kind.noun}`,
      audience: lists,
      changes: plannedChanges(plan),
      likelyRefusals: [],
    }),
  };
}

/**
 * The open problem that this account raised from one of these incidents under this title. The ledger knows it
 * sooner, but a repeat may come to a server with another state folder, or after the entry has expired.
 */
async function raisedEarlier(context: WriteContext, { targets }: FollowUpRequest, { plan }: InsertRequest) {
  const title = plannedValue(plan, "short_description");
  const author = (await context.metadata.instance.identity())?.userName;
  const ids = targets.map(({ row }) => row.id);
  const page = await orFailure(
    context.recordsOf(otherTask("problem")).find({
      query: allOf(anyOf(SOURCE_FIELD, ids), where("active", "=", "true")),
      expected: allOf(),
      fields: ["number", "short_description", "sys_created_by"],
      limit: MAX_EARLIER,
    }),
  );
  if (page instanceof Failure || !author) return undefined;
  return page.rows.find((row) => {
    const { values } = unredacted(row);
    const isFromThese = ids.includes(values[SOURCE_FIELD] ?? "") && values.active === "true";
    return isFromThese && values.sys_created_by === author && values.short_description === title;
  });
}

function assertNotAllLinked({ targets }: FollowUpRequest) {
  const [held, ...others] = new Set(targets.map(({ row }) => row.values[LINK_FIELD]));
  if (held && others.length === 0)
    throw new Failure(
      "conflict",
      `These already belong to the problem ${targets[0]?.row.labels[LINK_FIELD] || held}. To move them to a new one, give an idempotency_key.`,
    );
}

function linksTo({ targets, isDryRun }: FollowUpRequest, problemId: string, name: string): BatchRequest {
  const pending = targets.filter(({ row }) => row.values[LINK_FIELD] !== problemId);
  return {
    updates: pending.map((target) => ({ target, fields: { [LINK_FIELD]: problemId } })),
    labels: { [LINK_FIELD]: name },
    heading:
      name === NEW_PROBLEM
        ? "Raise a problem, and link these incidents to it?"
        : `Link to the problem ${name}?`,
    isDryRun,
  };
}

/** Two kinds of write under one approval. If the problem is made and a link fails, a repeat finds it and links the rest. */
async function raiseProblem(
  context: WriteContext,
  request: FollowUpRequest,
  insert: InsertRequest,
): Promise<FollowUpResult> {
  const prepared = await prepareInsert({ ...context, noteChecked() {} }, insert);
  const finish = async (created: WriteResult) => {
    const { id, values } = created.row;
    const linking = updateBatch(context, linksTo(request, id, values.number ?? id));
    return { created, links: await linking.catch((error) => unfinished(context, error, created)) };
  };
  if (!prepared.write) return finish(prepared.existing);
  if (!request.idempotencyKey) {
    const row = await raisedEarlier(context, request, insert);
    if (row) {
      context.warnings.add(
        "assumed",
        `This account already raised ${row.values.number} from these incidents under this title, and it was not changed. For a second problem, give an idempotency_key.`,
      );
      return finish({ status: "replayed", row });
    }
    assertNotAllLinked(request);
  }
  const { write } = prepared;
  let created: WriteResult | undefined;
  const links = await updateBatch(context, linksTo(request, write.record.sys_id, NEW_PROBLEM), {
    write,
    async commit(authorization) {
      created = await prepared.commit(authorization);
      return linksTo(request, created.row.id, NEW_PROBLEM);
    },
  }).catch((error) => unfinished(context, error, created));
  const outlook = links.outlook ?? { blockers: [], needsApproval: false };
  return {
    created: created ?? { status: "previewed", write, row: BLANK_ROW, changes: write.changes, outlook },
    links,
  };
}

/** An error must not hide that the problem was made. */
function unfinished(context: WriteContext, error: unknown, created?: WriteResult): never {
  context.noteUnfinished();
  if (!created || !(error instanceof Failure)) throw error;
  const message = `${created.row.values.number} exists, but the incidents are not all linked to it. ${error.message}`;
  throw new Failure(error.code, message, error.details);
}

export async function createFollowUp(
  context: WriteContext,
  request: FollowUpRequest,
): Promise<FollowUpResult> {
  const insert = await insertFor(context, request);
  if (request.table === "incident_task") return { created: await insertOne(context, insert) };
  return inInsertTurn(context, insert, () => raiseProblem(context, request, insert));
}
