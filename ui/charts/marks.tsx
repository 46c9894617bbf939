// What the kinds of chart share: a mark that opens its list, and the legend.
import type { CSSProperties } from "preact";
import type { CountGroup, IncidentCount } from "../../src/core/results.ts";
import { type Answer, mayCallTools } from "../bridge.ts";
import { windowText } from "../format.ts";
import { filtersText, questionText } from "../parts/question.ts";
import { openList } from "../state/navigation.ts";
import type { ChartData, Point, Series } from "./data.ts";
import { amountText, baseText, COUNT, groupText, isOfSlas, measureTitle, type Unit } from "./figures.ts";
import { chartWords } from "./words.ts";

export interface ChartProps {
  answer: Answer<IncidentCount>;
  data: ChartData;
}

/** The longest `query` that a list takes. */
const MAX_QUERY = 6000;

interface Figure {
  groups: CountGroup[];
  measure: string;
  isPrevious?: boolean;
}

/** Opens the incidents that a figure counts or was worked out from, if there are some and the server gave a filter. */
export function listBehind(
  answer: Answer<IncidentCount>,
  { groups, measure, isPrevious }: Figure,
  place: string,
) {
  const { value: count, meta } = answer;
  const { lists } = meta;
  const parts = groups
    .map((group) => {
      const figures = isPrevious ? group.previous : group;
      const size = measure === COUNT ? figures?.count : figures?.metrics?.[measure]?.denominator;
      const index = count.groups.indexOf(group);
      return {
        group,
        index,
        size: size ?? 0,
        query: lists?.[isPrevious ? "previous" : "queries"][index]?.[measure],
      };
    })
    .filter(({ size }) => size > 0);
  const [first] = parts;
  const query = parts.map((part) => part.query).join("^NQ");
  if (!first || !mayCallTools() || parts.some((part) => part.query === undefined) || query.length > MAX_QUERY)
    return undefined;
  const { group } = first;
  const id = `${place}-${measure}-${first.index}${isPrevious ? "-before" : ""}`;
  const earlier = isPrevious && (group.previous?.window ?? count.previous?.window);
  const isFlow = count.metrics?.[measure]?.unit === "count";
  const size = parts.reduce((sum, part) => sum + part.size, 0);
  const caption = () =>
    [
      measure !== COUNT && measureTitle(count, measure),
      isOfSlas(measure) && baseText(size, "seconds", measure),
      parts.length > 1
        ? chartWords().others
        : groupText(count, isPrevious ? { ...group, bucket: undefined } : group),
      earlier && `${chartWords().before}: ${windowText(earlier, count.time_zone)}`,
      ...(group.bucket || isFlow || earlier ? filtersText(answer) : [questionText(answer)]),
    ]
      .filter(Boolean)
      .join(" · ");
  const readableSize = count.basis === "readable" && !isOfSlas(measure) ? size : undefined;
  const filters = lists?.unfiltered.includes(measure) ? {} : lists?.filters;
  return { id, onClick: () => openList(id, { ...filters, query }, { caption, readableSize }) };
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
  const opener = listBehind(answer, { ...series, groups: point.groups }, "mark");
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
