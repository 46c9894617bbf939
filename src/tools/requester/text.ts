// A requester's results, in plain words.

import type { Incident, IncidentList, JournalEntry, ListedIncident } from "../../core/results.ts";
import { counted } from "../../core/words.ts";
import type { KnownOutage } from "../../features/requester/outages.ts";
import { readableNote } from "../../output/notes.ts";
import type { Output } from "../../output/output.ts";
import {
  blockQuote,
  inQuotes,
  label,
  lines,
  oneLine,
  paragraphs,
  warningLines,
} from "../../output/quoting.ts";
import type { View } from "../../output/values.ts";
import { briefText, localTime, zoneLine } from "../../output/values.ts";
import { storedText } from "../text/incident.ts";

const commentText = (view: View, { author, time, text }: JournalEntry) =>
  lines(time && `${label(author ?? "")}, ${localTime(view, time)}:`, blockQuote(text));

export function ticketsText({ records, total, warnings }: IncidentList, view: View): string {
  const ticket = ({ number = "", short_description = "", status = "", last_note }: ListedIncident) =>
    lines(
      `${label(number)} ${inQuotes(short_description)}`,
      oneLine(status),
      last_note && commentText(view, last_note),
    );
  return paragraphs(
    lines(
      total ? `You have ${counted(total, "such ticket")}. ${zoneLine(view)}` : "You have no such ticket.",
      warningLines(warnings),
    ),
    ...records.map(ticket),
  );
}

export async function ticketText(ticket: Incident, view: View, output: Output): Promise<string> {
  const { _journal = [], _journal_info } = ticket;
  const block = async (title: string, field: string) =>
    storedText(ticket, field) && `${title}:\n${blockQuote(await output.readable(storedText(ticket, field)))}`;
  const comments = await Promise.all(
    _journal.map(async (entry) => commentText(view, await readableNote(output, entry))),
  );
  return lines(
    `${label(storedText(ticket, "number"))} ${inQuotes(storedText(ticket, "short_description"))}`,
    warningLines(ticket._warnings),
    oneLine(ticket._status ?? ""),
    `Opened ${localTime(view, storedText(ticket, "opened_at"))}.`,
    await block("Description", "description"),
    await block("Resolution", "close_notes"),
    comments.length > 0 ? lines("Comments, newest first:", ...comments) : "No comments yet.",
    _journal_info?.older_until && `For older comments, call again with until ${_journal_info.older_until}.`,
    `${zoneLine(view)} ${ticket._url}`,
  );
}

/** `done` completes "INC0010001 …" for a change that went as asked. */
export function outcomeText(ticket: Incident, done: string): string {
  const number = label(storedText(ticket, "number")) || "A ticket";
  const outcome = ticket._outcome === "commented" ? "was not changed as asked" : done;
  const similar = ticket._similar?.map(briefText);
  return lines(
    ticket._dry_run
      ? `Preview, nothing was sent. If it were: ${number} ${outcome}.`
      : `${number} ${outcome}.`,
    ...(ticket._blockers ?? []).map(({ message }) => `But it would be refused: ${oneLine(message)}`),
    ticket._replayed && "An earlier call did that; nothing was sent now.",
    warningLines(ticket._warnings),
    similar && `You already have open, and like it: ${similar.join("; ")}.`,
    ticket._url,
  );
}

export function outagesText(outages: KnownOutage[], view: View): string {
  if (outages.length === 0)
    return "No outage is recorded now. That does not rule one out, so report it if it goes on.";
  const line = ({ name, type, begin, matches }: KnownOutage) =>
    `- ${label(name)}: ${label(type)} since ${localTime(view, begin)}${matches ? "" : " (may be something else)"}`;
  return lines(`Known outages now. ${zoneLine(view)}`, ...outages.map(line));
}
