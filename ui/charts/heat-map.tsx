// Hour by weekday. It is a table, so each shade has its number.
import type { IncidentCount } from "../../src/core/results.ts";
import type { Answer } from "../bridge.ts";
import { fieldTitle } from "../format.ts";
import { commonWords } from "../words.ts";
import { isWhole } from "./data.ts";
import {
  amountIn,
  amountText,
  groupText,
  labelsOf,
  measureTitle,
  scaleOf,
  unitOf,
  weekdayName,
} from "./figures.ts";
import { listBehind } from "./marks.tsx";
import { chartWords } from "./words.ts";

export function HeatMap({ answer, measure }: { answer: Answer<IncidentCount>; measure: string }) {
  const { value: count, meta, given } = answer;
  const unit = unitOf(count, measure);
  // With `top`, a missing cell may be among the Others.
  const isMissingZero = unit === "count" && isWhole(answer) && !count.groups.some(({ others }) => others);

  const hottest = Math.max(
    ...count.groups.map((group) => (group.others ? 0 : (amountIn(group, measure, unit) ?? 0))),
  );
  const [hours = [], weekdays = []] = [scaleOf("hour"), scaleOf("weekday")];
  const hourText = labelsOf(count, "hour");
  const verb = commonWords().windowFields[`${given.date_field ?? "opened"}_at`];
  return (
    <table class="heat-map" aria-label={measureTitle(count, measure)}>
      {verb && <caption class="muted">{chartWords().byHour(verb)}</caption>}
      <thead>
        <tr>
          <th scope="col">{fieldTitle(meta, "hour")}</th>
          {weekdays.map((day) => (
            <th key={day} scope="col">
              {weekdayName(day, "short")}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {hours.map((hour) => (
          <tr key={hour}>
            <th scope="row">{hourText(hour)}</th>
            {weekdays.map((day) => {
              const group = count.groups.find(({ values }) => values.hour === hour && values.weekday === day);
              const amount = group || !isMissingZero ? amountIn(group, measure, unit) : 0;
              const text = amount === null ? "–" : amountText(amount, unit);
              const opener = group && listBehind(answer, { groups: [group], measure }, "heat");
              return (
                <td
                  key={day}
                  class={amount ? undefined : "muted"}
                  style={{ "--heat": amount ? amount / hottest : 0 }}
                >
                  {opener ? (
                    <button type="button" aria-label={`${text}: ${groupText(count, group)}`} {...opener}>
                      {text}
                    </button>
                  ) : (
                    text
                  )}
                </td>
              );
            })}
          </tr>
        ))}
      </tbody>
    </table>
  );
}
