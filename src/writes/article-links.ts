// An article is attached to an incident by a row of its own, so this is a batch of creates.
import pLimit from "p-limit";
import { Failure, failedWith, orFailure } from "../core/failure.ts";
import { Warnings } from "../core/warnings.ts";
import type { Named } from "../instance/references.ts";
import { describeTableRefusal } from "../records/table-refusals.ts";
import { allOf, anyOf, where } from "../servicenow/query/query.ts";
import { BLANK_ROW, type Row, unexpected } from "../servicenow/row.ts";
import type { BatchResult } from "./batch.ts";
import { authorize, preview } from "./commit.ts";
import type { WriteContext } from "./context.ts";
import { keyedSysId, NEW_RECORDS } from "./idempotency/new-records.ts";
import { type InsertRequest, inInsertTurn, plannedChanges, prepareInsert } from "./kinds/create.ts";
import type { Planned } from "./plan/resolve.ts";
import type { WriteResult } from "./prepared.ts";

const AT_ONCE = 4;
const MAX_EXISTING = 1000;
const kind = NEW_RECORDS.m2m_kb_task;

const reference = (name: string, label: string, { id, name: shown }: Named): Planned => ({
  field: { name, label, kind: "reference" },
  value: id,
  label: shown,
});

async function alreadyAttached(
  { api }: WriteContext,
  incidents: Row[],
  article: Named,
): Promise<Set<string | undefined>> {
  const query = allOf(
    where("kb_knowledge", "=", article.id),
    anyOf(
      "task",
      incidents.map(({ id }) => id),
    ),
  );
  const { rows, total } = await api
    .list(kind.table, {
      query,
      fields: kind.tellingFields,
      limit: MAX_EXISTING,
    })
    .catch((error) => {
      throw describeTableRefusal(kind.table, error);
    });
  if (rows.some(({ values }) => values.kb_knowledge !== article.id))
    throw unexpected(`it ignored the filter on ${kind.table}`);
  if ((total ?? 0) > rows.length)
    throw new Failure(
      "forbidden",
      `An access rule hides rows of ${kind.table}, so it cannot be told which incidents have the article already.`,
    );
  return new Set(rows.map(({ values }) => values.task));
}

async function insertFor(
  context: WriteContext,
  incident: Row,
  article: Named,
  isDryRun?: boolean,
): Promise<InsertRequest> {
  const number = incident.values.number ?? incident.id;
  const attached = reference("kb_knowledge", "Article", article);
  // The form's button also posts the article to the caller, and whether an insert does is not known.
  const audience = { description: "staff, and perhaps the caller", isInternal: false };
  return {
    kind,
    plan: [reference("task", "Incident", { id: incident.id, name: number }), attached],
    keyedId: await keyedSysId(context, kind, `${incident.id} ${article.id}`),
    isDryRun,
    describe: async () => ({
      title: number,
      audience,
      changes: plannedChanges([attached]),
      likelyRefusals: [],
    }),
  };
}

/** The result has an item for each incident that did not have the article. */
export async function attachArticle(
  context: WriteContext,
  incidents: Row[],
  article: Named,
  isDryRun?: boolean,
): Promise<BatchResult> {
  const attached = await alreadyAttached(context, incidents, article);
  const members = await Promise.all(
    incidents
      .filter(({ id }) => !attached.has(id))
      .map(async (before) => {
        const own = { ...context, warnings: new Warnings(), noteChecked() {} };
        const insert = await insertFor(own, before, article, isDryRun);
        const prepared = await orFailure(prepareInsert(own, insert));
        if (prepared instanceof Failure && !failedWith(prepared, "outcome_unknown")) throw prepared;
        return { before, own, insert, prepared };
      }),
  );
  const writes = members.flatMap(({ prepared }) =>
    prepared instanceof Failure ? [] : (prepared.write ?? []),
  );
  const outlook = isDryRun ? await preview(context, writes) : undefined;
  const heading = `Attach the article ${article.name}?`;
  const authorization = outlook
    ? undefined
    : await authorize(context, writes, { heading, blockers: [], likelyRefusals: [] });
  const outcomeOf = async ({ own, insert, prepared }: (typeof members)[number]): Promise<WriteResult> => {
    if (prepared instanceof Failure) throw prepared;
    if (!prepared.write) return prepared.existing;
    const { write } = prepared;
    if (!authorization)
      return {
        status: "previewed",
        write,
        row: BLANK_ROW,
        changes: write.changes,
        outlook: outlook ?? { blockers: [], needsApproval: false },
      };
    return inInsertTurn(own, insert, async (hasWaited) => {
      const current = hasWaited ? await prepareInsert(own, insert) : prepared;
      return current.write ? current.commit(authorization) : current.existing;
    });
  };
  const limit = pLimit(AT_ONCE);
  const items = await Promise.all(
    members.map(async (member) => ({
      before: member.before,
      warnings: member.own.warnings,
      result: await orFailure(limit(outcomeOf, member)),
    })),
  );
  return { items, outlook, callersTold: 0 };
}
