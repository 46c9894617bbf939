import type { ViewMeta } from "../../src/core/results.ts";
import { followLink } from "../state/navigation.ts";
import { current, type Notice, state } from "../state/state.ts";
import { commonWords, warningWords } from "../words.ts";

type Caveats = ViewMeta["warnings"];

/** What the model was told, folded away: it names tools and tables, and is in English. */
export const Details = ({ lines }: { lines: string[] }) =>
  lines.length === 0 ? null : (
    <details>
      <summary>{commonWords().details}</summary>
      {lines.map((line) => (
        <p key={line} lang="en">
          {line}
        </p>
      ))}
    </details>
  );

const WarningList = ({ warnings }: { warnings: Caveats }) => (
  <ul class="warnings" aria-label={commonWords().warnings}>
    {[...new Set(warnings.map(({ code, message }) => (code ? warningWords()[code] : message)))].map(
      (line) => (
        <li key={line}>{line}</li>
      ),
    )}
  </ul>
);

export const Warnings = ({ warnings }: { warnings: Caveats }) =>
  warnings.length === 0 ? null : (
    <div class="notice warning">
      <WarningList warnings={warnings} />
      <Details lines={warnings.map(({ message }) => message)} />
    </div>
  );

export function NoticeBox({ notice, id, subject }: { notice: Notice; id?: string; subject?: string }) {
  const { tone, text, warnings = [], details, link } = notice;
  return (
    <div id={id} tabIndex={-1} class={`notice ${tone}`} role={tone === "error" ? "alert" : "status"}>
      <p>
        {subject && <strong>{subject}: </strong>}
        {text()}
      </p>
      {warnings.length > 0 && <WarningList warnings={warnings} />}
      {link && (
        <button type="button" class="link" onClick={() => followLink(link.url)}>
          {link.label()}
        </button>
      )}
      <Details lines={[...(details ? [details] : []), ...warnings.map(({ message }) => message)]} />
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
