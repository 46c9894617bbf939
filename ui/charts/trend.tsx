// A chart over time. Incidents in a bucket are columns, with the period before beside them. Levels, rates and times are lines.
import { nice, ticks } from "d3-array";
import { numberText, percentText } from "../format.ts";
import { extentsOf, type Series } from "./data.ts";
import type { Unit } from "./figures.ts";
import { type ChartProps, Mark } from "./marks.tsx";

const AMOUNT_TICKS = 4;
/** As many as fit on a phone. */
const MAX_DATE_LABELS = 4;
const HOUR = 3600;

/** Round amounts from zero to the top of the chart. Times are in hours, and counts are whole. */
function scaleTo(largest: number, unit: Unit) {
  const size = unit === "seconds" ? HOUR : 1;
  const reach = unit === "share" ? 1 : Math.max(largest / size, unit === "count" ? AMOUNT_TICKS : 0.1);
  const [, top = reach] = nice(0, reach, AMOUNT_TICKS);
  const text = (step: number) =>
    unit === "share" ? percentText(step) : `${numberText(step)}${unit === "seconds" ? "h" : ""}`;
  return {
    top: top * size,
    steps: ticks(0, top, AMOUNT_TICKS).map((step) => ({ share: step / top, text: text(step) })),
  };
}

/** A line breaks where there is no data. */
function pathOf({ points }: Series, top: number): string {
  return points
    .map(({ amount }, index) => {
      if (amount === null) return "";
      const isJoined = (points[index - 1]?.amount ?? null) !== null;
      return `${isJoined ? "L" : "M"}${index + 0.5} ${100 - (100 * amount) / top}`;
    })
    .join("");
}

export function Trend({ answer, data }: ChartProps) {
  const { labels, series, unit, isStacked, partial } = data;
  const { top, steps } = scaleTo(Math.max(...extentsOf(data)), unit);
  const isLine = ({ measure }: Series) => !isStacked && (unit !== "count" || measure === "backlog");
  const labelEvery = Math.ceil(labels.length / MAX_DATE_LABELS);
  const marksAt = (label: string, index: number) =>
    series.map((one) => {
      const point = one.points[index];
      if (!point || point.amount === null) return null;
      const style = { "--share": point.amount / top };
      return (
        <Mark
          key={one.label}
          {...{ answer, point, label, unit, style }}
          series={one}
          look={isLine(one) ? "dot" : "column"}
        />
      );
    });
  return (
    <div class="trend" style={{ "--columns": isStacked ? 1 : series.filter((one) => !isLine(one)).length }}>
      {steps.map(({ share, text }) => (
        <div key={text} class="gridline" style={{ "--share": share }} aria-hidden="true">
          <span>{text}</span>
        </div>
      ))}
      {labels.map((label, index) => (
        <div
          key={label}
          class={`bucket${isStacked ? " stacked" : ""}${partial.includes(index) ? " partial" : ""}`}
        >
          {marksAt(label, index)}
          {index % labelEvery === Math.floor((labelEvery - 1) / 2) && <span class="date">{label}</span>}
        </div>
      ))}
      <svg viewBox={`0 0 ${labels.length} 100`} preserveAspectRatio="none" aria-hidden="true">
        {series.filter(isLine).map((one) => (
          <path
            key={one.label}
            d={pathOf(one, top)}
            class={one.isPrevious ? "previous" : undefined}
            style={{ stroke: one.colour }}
          />
        ))}
      </svg>
    </div>
  );
}
