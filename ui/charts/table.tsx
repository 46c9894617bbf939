import type { CountGroup, IncidentCount } from "../../src/core/results.ts";
import type { Answer } from "../bridge.ts";
import { fieldTitle, numberText, windowText } from "../format.ts";
import {
  amountIn,
  amountText,
  baseText,
  beforeText,
  bucketText,
  COUNT,
  groupText,
  labelsOf,
  measureTitle,
  unitOf,
} from "./figures.ts";
import { listBehind } from "./marks.tsx";
import { chartWords } from "./words.ts";

const ROWS_IN_SIGHT = 13;
const COLUMNS_ON_A_PHONE = 3;

interface Props {
  answer: Answer<IncidentCount>;
}

function Figure({ answer, group, measure }: Props & { group: CountGroup; measure: string }) {
  const unit = unitOf(answer.value, measure);
  const denominator = unit !== "count" && group.metrics?.[measure]?.denominator;
  const linked = (text: string, isPrevious: boolean) => {
    const opener = listBehind(answer, { groups: [group], measure, isPrevious }, "cell");
    const name = `${text}: ${measureTitle(answer.value, measure)}, ${groupText(answer.value, group)}`;
    return opener ? (
      <button type="button" class="link" aria-label={name} {...opener}>
        {text}
      </button>
    ) : (
      <span>{text}</span>
    );
  };
  return (
    <td class="amount">
      {linked(amountText(amountIn(group, measure, unit), unit), false)}
      {denominator ? <span class="muted"> {baseText(denominator, unit, measure)}</span> : null}
      {group.previous && (
        <span class="muted before">
          {linked(beforeText(amountIn(group.previous, measure, unit), unit), true)}
        </span>
      )}
    </td>
  );
}

export function Numbers({ answer, groups }: Props & { groups: CountGroup[] }) {
  const words = chartWords();
  const { value: count, meta } = answer;
  const { group_by, bucket } = count;
  const measures = [COUNT, ...Object.keys(count.metrics ?? {})];
  const columns = group_by.map((field) => ({ field, labelOf: labelsOf(count, field) }));
  const isWide = (bucket ? 1 : 0) + columns.length + measures.length > COLUMNS_ON_A_PHONE;
  const isTall = groups.length > ROWS_IN_SIGHT;
  return (
    <>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it */}
      <section class={isTall ? "scroller tall" : "scroller"} tabIndex={0} aria-label={words.numbers}>
        <table class={isWide ? "numbers wide" : "numbers"}>
          <thead>
            <tr>
              {bucket && <th scope="col">{words.buckets[bucket]}</th>}
              {group_by.map((field) => (
                <th key={field} scope="col">
                  {fieldTitle(meta, field)}
                </th>
              ))}
              {measures.map((measure) => (
                <th key={measure} scope="col" class="amount">
                  {measureTitle(count, measure)}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {groups.map((group) => (
              <tr key={JSON.stringify([group.bucket, group.values])}>
                {bucket && (
                  <td class="when">
                    {group.bucket
                      ? bucketText(count, group.bucket) + (group.window ? "*" : "")
                      : `${words.before}: ${windowText(group.previous?.window ?? {}, count.time_zone)}`}
                  </td>
                )}
                {columns.map(({ field, labelOf }) => (
                  <td key={field}>{labelOf(group.values[field] ?? "")}</td>
                ))}
                {measures.map((measure) => (
                  <Figure key={measure} answer={answer} group={group} measure={measure} />
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </section>
      {isTall && <p class="muted">{words.scrolls(numberText(groups.length))}</p>}
    </>
  );
}
