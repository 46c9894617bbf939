import type { Arguments, IncidentCount, Reading } from "../../src/core/results.ts";
import { mayCallTools } from "../bridge.ts";
import { fieldTitle, momentText, windowText } from "../format.ts";
import { Action } from "../parts/controls.tsx";
import { Empty, Frame, Title } from "../parts/frame.tsx";
import { filtersText, periodText } from "../parts/question.ts";
import { namesIn, readWith } from "../state/reads.ts";
import type { CountScreen } from "../state/screens.ts";
import { changed, current, reading } from "../state/state.ts";
import { commonWords } from "../words.ts";
import { Bars } from "./bars.tsx";
import { chartData, isHeatMap, plotsOf } from "./data.ts";
import {
  amountIn,
  amountText,
  baseText,
  beforeText,
  COUNT,
  changeText,
  measureTitle,
  unitOf,
} from "./figures.ts";
import { HeatMap } from "./heat-map.tsx";
import { Legend } from "./marks.tsx";
import { Numbers } from "./table.tsx";
import { Trend } from "./trend.tsx";
import { chartWords } from "./words.ts";

interface Props {
  screen: CountScreen;
}

function Tile({ count, measure }: { count: IncidentCount; measure: string }) {
  const { total, metrics, previous, change } = count;
  const unit = unitOf(count, measure);
  const denominator = unit !== "count" && metrics?.[measure]?.denominator;
  const before = previous && amountIn({ ...previous, count: previous.total }, measure, unit);
  const difference = change?.[measure === COUNT ? "total" : measure];
  return (
    <div>
      <dt>{measureTitle(count, measure)}</dt>
      <dd>
        <strong>{amountText(amountIn({ count: total, metrics }, measure, unit), unit)}</strong>
        {denominator ? <span class="muted"> {baseText(denominator, unit, measure)}</span> : null}
        {before !== undefined && (
          <span class="muted before">
            {beforeText(before, unit)}
            {difference ? ` (${changeText(difference, unit).replaceAll(" ", "\u00a0")})` : ""}
          </span>
        )}
      </dd>
    </div>
  );
}

function Totals({ screen }: Props) {
  const { value: count, given } = screen.answer;
  const { metrics = {}, previous } = count;
  const names = Object.keys(metrics);
  const measures = previous || hasFlow(count) ? [COUNT, ...names] : names;
  const missing = namesIn(given.metrics).filter((name) => name in chartWords().metrics && !(name in metrics));
  return measures.length + missing.length === 0 ? null : (
    <dl class="tiles">
      {measures.map((measure) => (
        <Tile key={measure} count={count} measure={measure} />
      ))}
      {missing.map((measure) => (
        <div key={measure}>
          <dt>{measureTitle(count, measure)}</dt>
          <dd class="muted">{chartWords().unreadable}</dd>
        </div>
      ))}
    </dl>
  );
}

const Definitions = ({ count }: { count: IncidentCount }) =>
  count.metrics ? (
    <details>
      <summary>{chartWords().definitions}</summary>
      {Object.entries(count.metrics).map(([name, { definition }]) => (
        <p key={name}>
          <strong>{measureTitle(count, name)}.</strong> {chartWords().metrics[name]?.[1] ?? definition}
        </p>
      ))}
    </details>
  ) : null;

const hasFlow = ({ metrics = {} }: IncidentCount) =>
  ["backlog", "resolved", "cancelled"].some((name) => name in metrics);

function plotOf({ answer, plot }: CountScreen) {
  const plots = plotsOf(answer.value);
  return plots.find(({ name }) => name === plot) ?? plots[0];
}

/** What is counted, over which period, and with which filter: enough for a picture of it to stand alone. */
function Heading({ screen }: Props) {
  const words = chartWords();
  const { answer } = screen;
  const { value: count, meta } = answer;
  const { window, group_by, bucket, time_zone } = count;
  const by = group_by.length > 0 && words.by(group_by.map((field) => fieldTitle(meta, field).toLowerCase()));
  const what =
    count.groups.length > 0
      ? [plotOf(screen)?.title, by, bucket && words.per[bucket]]
      : [commonWords().incidents(count.total)];
  // A period that runs on ends, for these figures, when they were read.
  const to = new Date(Math.min(meta.readAt, Date.parse(window?.to ?? "") || meta.readAt)).toISOString();
  // These go by other dates than the count does.
  const field = hasFlow(count) ? undefined : window?.field;
  const hasBegun = Date.parse(window?.from ?? "") < meta.readAt;
  const period = periodText({
    ...answer,
    value: { time_zone, window: hasBegun ? { ...window, to, field } : window },
  });
  return (
    <Title>
      {what.filter(Boolean).join(" ")}{" "}
      <span class="scope">
        {[period || words.allTime(momentText(meta.readAt, time_zone)), ...filtersText(answer)].join(" · ")}
      </span>
    </Title>
  );
}

function Chart({ screen }: Props) {
  const words = chartWords();
  const { answer } = screen;
  const { value: count } = answer;
  const plots = plotsOf(count);
  const plot = plotOf(screen);
  if (!plot) return null;
  const data = chartData(answer, plot);
  const choose = (name: string) => {
    screen.plot = name;
    changed();
  };
  const Marks = count.bucket ? Trend : Bars;
  return (
    <>
      {plots.length > 1 && (
        <fieldset class="choices" aria-label={words.whatToPlot}>
          {plots.map(({ name, title }) => (
            <button key={name} type="button" aria-pressed={name === plot.name} onClick={() => choose(name)}>
              {title}
            </button>
          ))}
        </fieldset>
      )}
      {isHeatMap(count) ? (
        <HeatMap answer={answer} measure={plot.name} />
      ) : (
        <figure aria-label={`${plot.title}. ${words.inTable}`}>
          <Marks answer={answer} data={data} />
          <Legend series={data.series} />
          {data.partial.length > 0 && (
            <p class="muted key-partial">
              {words.partial(data.partial.map((index) => data.labels[index]).join(", "))}
            </p>
          )}
          {data.isCut && <Empty>{words.isCut}</Empty>}
        </figure>
      )}
      {!data.isWhole && <Empty>{words.isPartial}</Empty>}
      {(!isHeatMap(count) || count.previous || count.groups.some(({ others }) => others)) && (
        <Numbers answer={answer} groups={data.groups} />
      )}
    </>
  );
}

/** The two things that a reader most often wants beside what the model asked for. */
function Additions({ screen }: Props) {
  const {
    value: { window, previous, metrics = {} },
    given,
  } = screen.answer;
  const add = (id: string, more: Arguments) =>
    reading(id, async () => {
      await readWith(screen, { ...given, ...more });
      if (screen === current()) changed("title");
    });
  // What is in a state now has no period before.
  const mayCompare = window?.from && !previous && !given.state && !given.waiting_on;
  const lacksMedian = "mttr" in metrics && !("median_ttr" in metrics);
  if (!mayCallTools() || !(mayCompare || lacksMedian)) return null;
  return (
    <div class="buttons additions">
      {mayCompare && (
        <Action id="compare" look="link" onPress={() => add("compare", { compare: true })}>
          {chartWords().compare}
        </Action>
      )}
      {lacksMedian && (
        <Action
          id="median"
          look="link"
          onPress={() => add("median", { metrics: [...namesIn(given.metrics), "median_ttr"] })}
        >
          {chartWords().addMedian}
        </Action>
      )}
    </div>
  );
}

export function Count({ screen }: Props) {
  const words = chartWords();
  const { value: count } = screen.answer;
  const { total, groups, previous, time_zone, metrics } = count;
  // A period in which nothing was opened can still have a backlog, or a period before.
  const hasFigures =
    total > 0 ||
    previous?.total ||
    metrics?.backlog?.value ||
    metrics?.resolved?.value ||
    metrics?.cancelled?.value;
  const lines = [
    groups.length > 0 && !hasFlow(count) && words.inAll(commonWords().incidents(total)),
    previous?.window && words.comparedWith(windowText(previous.window, time_zone)),
  ];
  const header = (
    <>
      <Heading screen={screen} />
      {lines.filter(Boolean).map((line) => (
        <p key={line} class="muted">
          {line}
        </p>
      ))}
      <Additions screen={screen} />
    </>
  );
  return (
    <Frame screen={screen} header={header} zones={time_zone} url={count.url}>
      <Totals screen={screen} />
      {hasFigures ? groups.length > 0 && <Chart screen={screen} /> : <Empty>{commonWords().noMatch}</Empty>}
      {(Object.keys(count.reading ?? {}) as Reading[]).map((name) => (
        <p key={name} class="muted">
          {words.reading[name]}
        </p>
      ))}
      <Definitions count={count} />
    </Frame>
  );
}
