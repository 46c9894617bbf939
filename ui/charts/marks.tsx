// What the kinds of chart share: a mark that opens its list, and the legend.
import type { CSSProperties } from "preact";
import type { CountGroup, IncidentCount } from "../../src/core/results.ts";
import { type Answer, mayCallTools } from "../bridge.ts";
import { filtersText, questionText } from "../parts/question.ts";
import { openList } from "../state/navigation.ts";
import type { ChartData, Point, Series } from "./data.ts";
import { amountIn, amountText, COUNT, groupText, measureTitle, type Unit } from "./figures.ts";

export interface ChartProps {
  answer: Answer<IncidentCount>;
  data: ChartData;
}

/** Opens the incidents behind a figure, if there are some and a filter can express them. A rate rests on its whole group. */
export function listBehind(
  answer: Answer<IncidentCount>,
  group: CountGroup | undefined,
  measure: string,
  place: string,
) {
  const { value: count, meta } = answer;
  if (!group || !meta.lists || !mayCallTools()) return undefined;
  const figure = count.metrics?.[measure]?.unit === "count" ? measure : COUNT;
  const index = count.groups.indexOf(group);
  const query = meta.lists.queries[index]?.[figure];
  if (query === undefined || !amountIn(group, figure, "count")) return undefined;
  const id = `${place}-${measure}-${index}`;
  const given = { ...meta.lists.filters, query };
  const caption = () =>
    [
      figure !== COUNT && measureTitle(count, figure),
      groupText(count, group),
      ...(group.bucket || figure !== COUNT ? filtersText(answer) : [questionText(answer)]),
    ]
      .filter(Boolean)
      .join(" · ");
  return { id, onClick: () => openList(id, given, caption) };
}

interface MarkProps {
  answer: Answer<IncidentCount>;
  series: Series;
  point: Point;
  /** The label of its place on the axis. */
  label: string;
  unit: Unit;
  look: string;
  style: CSSProperties;
}

/** A mark can be tiny, so the keyboard reaches the same lists through the table. */
export function Mark({ answer, series, point, label, unit, look, style }: MarkProps) {
  if (point.amount === null) return null;
  const opener = listBehind(answer, point.group, series.measure, "mark");
  const shape = {
    class: `mark ${look}${series.isPrevious ? " previous" : ""}`,
    title: `${label}, ${series.label}: ${amountText(point.amount, unit)}`,
    style: { ...style, "--series": series.colour },
  };
  return opener ? <button type="button" tabIndex={-1} {...shape} {...opener} /> : <span {...shape} />;
}

export const Legend = ({ series }: { series: Series[] }) =>
  series.length < 2 ? null : (
    <ul class="legend">
      {series.map(({ label, colour, isPrevious }) => (
        <li key={label} class={isPrevious ? "previous" : undefined} style={{ "--series": colour }}>
          {label}
        </li>
      ))}
    </ul>
  );
