import type { Attachment, Incident, JournalEntry, RelatedRecords } from "../../core/results.ts";
import { fieldOf } from "../../instance/schema.ts";
import { COUNTERS, FORM_ORDER, PLUMBING } from "../../instance/stock.ts";
import { readableNote } from "../../output/notes.ts";
import type { Output } from "../../output/output.ts";
import { blockQuote, inQuotes, label, lines, paragraphs, warningLines } from "../../output/quoting.ts";
import {
  briefText,
  localTime,
  slaText,
  type View,
  valueText,
  windowText,
  zoneLine,
} from "../../output/values.ts";
import { isSysId } from "../../servicenow/row.ts";
import { formText } from "./form.ts";
import { taskRelationsText } from "./related.ts";
import { timeInStateText } from "./time-in-state.ts";

const LONG_TEXT_FIELDS = ["description", "close_notes"];
const IN_HEADLINE = ["number", "short_description", "sys_mod_count"];

/** One long text must leave room for the rest of the incident. */
const MAX_QUOTE_TOKENS = 4000;

type Quote = (text: string) => string;

export const storedText = (incident: Incident, field: string) => {
  const value = incident[field];
  return typeof value === "string" ? value : "";
};

export const versionText = (incident: Incident) =>
  storedText(incident, "sys_mod_count") && `Version ${label(storedText(incident, "sys_mod_count"))}.`;

/** The fields to show, in the form's order. Those that were asked for by name all show. */
export function formFields(incident: Incident, view: View, wereNamed = false): string[] {
  const rank = (field: string) => FORM_ORDER.indexOf(field) + 1 || FORM_ORDER.length + 1;
  const isOnForm = (field: string) => {
    const value = storedText(incident, field);
    // Incidents seldom need approval, but it is what a request or change is often waiting for.
    if (field === "approval") return value !== "" && value !== "not requested";
    return value !== "" && !PLUMBING.has(field) && !(COUNTERS.includes(field) && value === "0");
  };
  return Object.keys(incident)
    .filter(
      (field) =>
        !field.startsWith("_") &&
        !IN_HEADLINE.includes(field) &&
        fieldOf(view.schema, field).kind !== "journal",
    )
    .filter((field) => wereNamed || isOnForm(field))
    .sort((a, b) => rank(a) - rank(b));
}

function fieldLines(incident: Incident, view: View, quote: Quote, wereNamed: boolean): string {
  const fields = formFields(incident, view, wereNamed);
  const isLong = (field: string) =>
    storedText(incident, field) !== "" &&
    (LONG_TEXT_FIELDS.includes(field) || storedText(incident, field).includes("\n"));
  const short = (field: string) => {
    const value = storedText(incident, field);
    return `${field}: ${value ? valueText(view, field, value, incident._labels[field]) : "(empty)"}`;
  };
  return lines(
    ...fields.filter((field) => !isLong(field)).map(short),
    ...fields.filter(isLong).map((field) => `${field}:\n${quote(storedText(incident, field))}`),
  );
}

function entryText(view: View, quote: Quote, { field, author, time, text }: JournalEntry): string {
  const kind = field === "work_notes" ? "work note" : "comment";
  const header =
    time === null ? `All ${kind}s, unsplit:` : `${localTime(view, time)} ${label(author ?? "")}, ${kind}:`;
  return `${header}\n${quote(text)}`;
}

function journalText(
  { _journal: entries, _journal_info: info }: Incident,
  view: View,
  quote: Quote,
): string | undefined {
  if (!entries || !info) return undefined;
  if (info.total === 0) return "Journal: no entries.";
  const share = entries.length < info.total ? `${entries.length} of ${info.total} entries, ` : "";
  const window = info.window ? `${windowText(info.window)}, ` : "";
  const caveat = info.authors === "unverified" ? "; authors are unverified" : "";
  return lines(
    `Journal (${share}${window}newest first; the caller sees comments, not work notes${caveat}):`,
    ...entries.map((entry) => entryText(view, quote, entry)),
    info.older_until && `For older entries, call again with until: "${info.older_until}".`,
  );
}

const section = <T>(title: string, items: T[] | undefined, text: (item: T) => string) =>
  items &&
  (items.length === 0 ? `${title}: none.` : lines(`${title}:`, ...items.map((item) => `- ${text(item)}`)));

function relatedText({ children, children_total, ...links }: RelatedRecords): string {
  return lines(
    ...Object.entries(links).map(([name, brief]) => `Related ${name}: ${briefText(brief)}`),
    section(children_total ? `Children (${children_total})` : "Children", children, briefText),
  );
}

export const attachmentText = (view: View, file: Attachment) =>
  `${inQuotes(file.file_name)} (${label(file.content_type)}, ${file.size_bytes} bytes, ${label(file.created_by)}, ${localTime(view, file.created_on)}, sys_id ${file.sys_id}${file.quarantined ? "; quarantined by the virus scan, and cannot be read" : ""})`;

async function readableIncident(output: Output, stored: Incident): Promise<Incident> {
  const entries = stored._journal?.map((entry) => readableNote(output, entry));
  return { ...(await output.readableFields(stored)), _journal: entries && (await Promise.all(entries)) };
}

export async function incidentText(
  stored: Incident,
  view: View,
  output: Output,
  wereNamed = false,
): Promise<string> {
  const incident = await readableIncident(output, stored);
  const quote: Quote = (text) => output.fitted(blockQuote(text), MAX_QUOTE_TOKENS);
  const title = storedText(incident, "short_description");
  const time = (stored: string) => (stored ? localTime(view, stored) : "unknown");
  const value = (text: string) => (text ? label(text) : "(empty)");
  return paragraphs(
    lines(
      [label(storedText(incident, "number")), title && inQuotes(title)].filter(Boolean).join(" "),
      warningLines(incident._warnings),
      fieldLines(incident, view, quote, wereNamed),
    ),
    await formText(view, output, incident),
    section("SLAs", incident._slas, (sla) => slaText(view, sla)),
    taskRelationsText(view, incident),
    incident._time_in_state && timeInStateText(view, incident._time_in_state),
    incident._related && relatedText(incident._related),
    section(
      "Changes on its CI",
      incident._ci_changes,
      (change) => `${briefText(change)}, ${time(change.start)} to ${time(change.end)}`,
    ),
    section("Attachments", incident._attachments, (file) => attachmentText(view, file)),
    section("History, newest first", incident._history, ({ time: when, user, field, from, to }) => {
      const { kind, target } = fieldOf(view.schema, field);
      const side = (text: string) => {
        if (kind === "reference" && isSysId(text))
          return `${text} (no readable name${target === "sys_user" ? "; may have left" : ""})`;
        return kind === "time" && text ? time(text) : value(text);
      };
      return `${time(when)} ${label(user)}: ${label(field)} ${side(from)} → ${side(to)}`;
    }),
    journalText(incident, view, quote),
    [versionText(incident), zoneLine(view), incident._url].filter(Boolean).join(" "),
  );
}
