import type { Reason, ReasonCode, ViewWarning } from "../../src/core/results.ts";
import { quotationOf, reasonsIn, reasonText } from "../reasons/text.ts";
import { followLink } from "../state/navigation.ts";
import { current, type Notice, state } from "../state/state.ts";
import { commonWords } from "../words.ts";

/** What the model was told, folded away: it names tools and tables, and is in English. */
export const Details = ({ lines, title = commonWords().details }: { lines: string[]; title?: string }) =>
  lines.length === 0 ? null : (
    <details>
      <summary>{title}</summary>
      {[...new Set(lines)].map((line) => (
        <p key={line} lang="en">
          {line}
        </p>
      ))}
    </details>
  );

interface ReasonsProps {
  reasons: Reason[];
  id?: string;
  /** A code whose words stand just above. */
  said?: ReasonCode;
}

/** Each reason once, after the records that it concerns. */
export function Reasons({ reasons, id, said }: ReasonsProps) {
  const lines = new Map<string, { numbers: Set<string>; quotations: Set<string> }>();
  for (const reason of reasons) {
    const text = reason.code === said && !reason.number ? "" : reasonText(reason, current()?.answer.meta);
    const quotation = quotationOf(reason);
    if (!text && !quotation) continue;
    const line = lines.get(text) ?? { numbers: new Set(), quotations: new Set() };
    if (reason.number) line.numbers.add(reason.number);
    if (quotation) line.quotations.add(quotation);
    lines.set(text, line);
  }
  return lines.size === 0 ? null : (
    <ul id={id} class="warnings" aria-label={commonWords().warnings}>
      {[...lines].map(([text, { numbers, quotations }]) => (
        <li key={text}>
          {numbers.size > 0 && <strong>{[...numbers].join(", ")}: </strong>}
          {text}
          {[...quotations].map((quotation) => (
            <q key={quotation} lang="en">
              {quotation}
            </q>
          ))}
        </li>
      ))}
    </ul>
  );
}

export const Warnings = ({ warnings }: { warnings: ViewWarning[] }) =>
  warnings.length === 0 ? null : (
    <div class="notice warning">
      <Reasons reasons={reasonsIn(warnings)} />
      <Details lines={warnings.map(({ message }) => message)} />
    </div>
  );

export function NoticeBox({ notice, id, subject }: { notice: Notice; id?: string; subject?: string }) {
  const { tone, text, warnings = [], failure, link } = notice;
  return (
    <div id={id} tabIndex={-1} class={`notice ${tone}`} role={tone === "error" ? "alert" : "status"}>
      <p>
        {subject && <strong>{subject}: </strong>}
        {text()}
      </p>
      <Reasons reasons={[...(notice.reasons ?? []), ...reasonsIn(warnings)]} said={failure?.code} />
      {link && (
        <button type="button" class="link" onClick={() => followLink(link.url)}>
          {link.label()}
        </button>
      )}
      <Details lines={[...(failure ? [failure] : []), ...warnings].map(({ message }) => message)} />
    </div>
  );
}

/** The notices that belong here. One from a screen that has been left shows at the top. */
export const NoticesAt = ({ place }: { place: string }) => (
  <>
    {Object.entries(state.notices).map(([source, notice]) => {
      if (!notice) return null;
      const isAtHome = notice.screen === current();
      if ((isAtHome ? notice.place : "top") !== place) return null;
      const subject = isAtHome ? undefined : notice.subject?.();
      return <NoticeBox key={source} id={`${source}-notice`} notice={notice} subject={subject} />;
    })}
  </>
);
