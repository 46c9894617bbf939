import type { IncidentList, ListedIncident, TaskList } from "../../src/core/results.ts";
import type { Answer } from "../bridge.ts";
import { numberText } from "../format.ts";

const DEFAULT_LIMIT = 20;

/**
 * A list of tasks in the form that the board draws. One stored value means different things by class, so each row
 * holds its own labels. A count of tasks has a row for each group.
 */
export function asBoard(answer: Answer<object>): Answer<IncidentList> {
  if (answer.meta.isRequester) return answer as Answer<IncidentList>;
  const { records, groups, query = "", url = "", ...list } = answer.value as TaskList;
  const rows =
    groups?.map(({ values, labels, count }) => ({ ...values, ...labels, count: numberText(count) })) ??
    records.map(({ _labels, kind, ...fields }) => ({ ...fields, ..._labels, kind }));
  const limit = Number(answer.given.limit ?? DEFAULT_LIMIT);
  const value = {
    ...list,
    records: rows as ListedIncident[],
    query,
    url,
    limit,
    offset: 0,
    next_offset: null,
    labels: {},
  };
  return { ...answer, value };
}
