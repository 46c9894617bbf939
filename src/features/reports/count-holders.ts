// Hand-offs by the group that held the incident. A group's own incidents are those that it kept or was given,
// so what it passed on is found only in the history of the others.

import { Failure } from "../../core/failure.ts";
import { groupHistories, HISTORY_FIELDS, mayHaveBeenWith } from "../../records/group-history.ts";
import { scanRows } from "../../records/scan-rows.ts";
import { narrowed } from "../../servicenow/query/query.ts";
import type { Row } from "../../servicenow/row.ts";
import { Tally } from "./cells.ts";
import { placeIncident } from "./count-incidents.ts";
import { wasResolved } from "./endings.ts";
import { METRICS } from "./metrics.ts";
import { assertReadable, placingFields } from "./place.ts";
import type { CountContext, CountRequest, SourceCount } from "./request.ts";
import { metricsOf, numberField, wholeSpan, within } from "./request.ts";

const GROUP = "assignment_group";

export async function holdersFromRows(context: CountContext, request: CountRequest): Promise<SourceCount> {
  const { incidents, metadata, policy, budget, maxRows } = context;
  if (policy.hasScope)
    throw new Failure(
      "forbidden",
      "Incidents that were passed to a group outside SERVICENOW_GROUPS cannot be read, so a group's hand-offs are unknown.",
    );
  const { query: selected = request.query, groupIds } = request.holders ?? {};
  const candidates = groupIds ? narrowed(selected, mayHaveBeenWith(groupIds)) : selected;
  const query = within(candidates, request.dateField, wholeSpan(request));
  const own = metricsOf(request, "holders").flatMap((name) => METRICS[name].fields);
  const fields = [...placingFields(request), ...HISTORY_FIELDS, ...own];
  const rows: Row[] = [];
  const hidden = await scanRows(
    budget.track(),
    { records: incidents, query, limit: maxRows },
    [...fields, ...numberField(context)],
    (row) => {
      assertReadable(row, fields);
      rows.push(row);
    },
  );
  const histories = await groupHistories(context, rows);
  const tally = new Tally();
  for (const row of rows)
    for (const { id, name, passedOn } of histories.get(row.id) ?? []) {
      if (groupIds && !groupIds.includes(id)) continue;
      const held = {
        ...row,
        values: { ...row.values, [GROUP]: id },
        labels: { ...row.labels, [GROUP]: name },
      };
      const cell = tally.at(placeIncident(metadata, request, held));
      cell.addOne("reassigned", Number(passedOn), row.values.number);
      if (wasResolved(metadata, row.values))
        cell.addOne(
          "firstFix",
          Number(!passedOn && !(Number(row.values.reopen_count) > 0)),
          row.values.number,
        );
    }
  return { tally, hidden, caveats: [] };
}
