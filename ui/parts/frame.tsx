// What every screen has around its content.
import type { ComponentChildren } from "preact";
import type { TimeZones } from "../../src/core/results.ts";
import { momentText } from "../format.ts";
import { followLink, goBack, refresh } from "../state/navigation.ts";
import type { Screen } from "../state/screens.ts";
import { state } from "../state/state.ts";
import { commonWords } from "../words.ts";
import { Action, type Parent } from "./controls.tsx";
import { Details, NoticesAt, Warnings } from "./notices.tsx";

export const Title = ({ children }: Parent) => (
  <h1 id="title" tabIndex={-1} dir="auto">
    {children}
  </h1>
);

export const Empty = ({ children }: Parent) => <p class="empty">{children}</p>;

export const Section = ({ title, id, children }: Parent & { title: ComponentChildren; id?: string }) => (
  <section>
    <h2 id={id} tabIndex={-1}>
      {title}
    </h2>
    {children}
  </section>
);

const PRIORITY_TONES: Record<string, string> = { 1: "critical", 2: "high" };

/** Without the stored value, the digit in the label stands for it. */
export const Priority = ({ label, value = /\d/.exec(label)?.[0] }: { label: string; value?: string }) => (
  <span class={`badge ${PRIORITY_TONES[value ?? ""] ?? ""}`}>{label}</span>
);

interface FrameProps extends Parent {
  screen: Screen;
  header: ComponentChildren;
  zones: TimeZones;
  url?: string;
  footnote?: string | false;
}

export function Frame({ screen, header, zones, url, footnote, children }: FrameProps) {
  const words = commonWords();
  const { readAt, warnings: all, notes = [], isRequester } = screen.answer.meta;
  // A list with a caption was opened by the view, and shows no filter that could be misread.
  const hasCaption = screen.kind === "list" && screen.caption;
  const warnings = all.filter(({ code }) => !(hasCaption && code?.endsWith("_in_query")));
  return (
    <>
      <header>
        <div class="toolbar">
          {state.screens.length > 1 && (
            <Action id="back" look="link" isDeliberate onPress={goBack}>
              {words.back}
            </Action>
          )}
          <span class={screen.isOutdated ? "as-of outdated" : "as-of muted"}>
            {words.asOf(momentText(readAt, zones))}
            {screen.isOutdated && `: ${words.outdated}`}
          </span>
          <Action id="refresh" look="link" onPress={() => refresh(screen)}>
            {words.refresh}
          </Action>
        </div>
        {header}
      </header>
      <NoticesAt place="top" />
      <Warnings warnings={warnings} />
      {children}
      {!hasCaption && !isRequester && <Details title={words.understood} lines={notes} />}
      <footer>
        <span class="muted">
          {footnote} {words.timesIn(zones.user)}
        </span>
        {url && (
          <button type="button" class="link" onClick={() => followLink(url)}>
            {words.openInInstance}
          </button>
        )}
      </footer>
    </>
  );
}
