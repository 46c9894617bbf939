// An article is attached to an incident by a row of its own, so attaching it is a batch of creates.

import { Failure } from "../../core/failure.ts";
import type { Named } from "../../instance/references.ts";
import type { Reader } from "../../records/reader.ts";
import { describeTableRefusal } from "../../records/table-refusals.ts";
import { allOf, anyOf, where } from "../../servicenow/query/query.ts";
import { ARTICLE_LINKS } from "../../tables/follow-ups.ts";
import { INCIDENTS } from "../../tables/incident/table.ts";
import { closedBlockers } from "../../tables/losses.ts";
import type { Planned } from "../../tables/planned.ts";
import type { Consents } from "../../tables/table.ts";
import { blockedBy } from "../../writes/blocked.ts";
import type { Target } from "../../writes/kinds/targets.ts";
import type { Write } from "../../writes/write.ts";
import type { Call } from "../call.ts";

const MAX_EXISTING = 1000;

const reference = (name: string, label: string, { id, name: shown }: Named): Planned => ({
  field: { name, label, kind: "reference" },
  value: id,
  label: shown,
});

async function alreadyAttached(
  { recordsOf }: Reader,
  ids: string[],
  article: Named,
): Promise<Set<string | undefined>> {
  const { spec, identifyingFields: fields } = ARTICLE_LINKS;
  const query = allOf(where("kb_knowledge", "=", article.id), anyOf("task", ids));
  const { rows, hidden } = await recordsOf({ ...spec, isStrict: true })
    .find({ query, fields, limit: MAX_EXISTING })
    .catch((error) => {
      throw describeTableRefusal(spec.table, error);
    });
  if (hidden > 0)
    throw new Failure(
      "forbidden",
      `An access rule hides rows of ${spec.table}, so it cannot be told which incidents have the article already.`,
    );
  return new Set(rows.map(({ values }) => values.task));
}

/** A write for each incident that does not have the article. */
export async function articleLinks(
  call: Call,
  targets: Target[],
  article: Named,
  consents: Consents,
): Promise<Write[]> {
  const attached = await alreadyAttached(
    call,
    targets.map(({ row }) => row.id),
    article,
  );
  const linkTo = async ({ row }: Target) => {
    const {
      id,
      values: { number = id },
    } = row;
    const creation = await call.writer.creation(ARTICLE_LINKS, {
      number,
      fields: {},
      defaults: [
        reference("task", "Incident", { id, name: number }),
        reference("kb_knowledge", "Article", article),
      ],
      idempotencyKey: `${id} ${article.id}`,
    });
    return blockedBy(creation, closedBlockers(call, INCIDENTS, row, consents));
  };
  return Promise.all(targets.filter(({ row }) => !attached.has(row.id)).map(linkTo));
}
