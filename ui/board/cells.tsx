import type { IncidentList, JournalEntry, ListedIncident, Sla, TimeZones } from "../../src/core/results.ts";
import type { Answer } from "../bridge.ts";
import { timeText, valueText } from "../format.ts";
import { RecordLink } from "../parts/controls.tsx";
import { Priority } from "../parts/frame.tsx";
import { standingOf } from "../parts/sla.ts";
import { commonWords } from "../words.ts";
import { boardWords } from "./words.ts";

export function Note({
  note: { field, author, time, text },
  zones,
}: {
  note: JournalEntry;
  zones: TimeZones;
}) {
  const isInternal = field === "work_notes";
  return (
    <p class={`last ${isInternal ? "work-note" : "comment"}`}>
      <span class="kind">{isInternal ? commonWords().workNote : commonWords().comment}</span>{" "}
      <span class="muted">{[author, time && timeText(time, zones)].filter(Boolean).join(" · ")}</span> {text}
    </p>
  );
}

/** The most pressing SLA. If that one is not breached, another that is, is named too. */
function SlaCell({ slas }: { slas: Sla[] }) {
  const [first, ...rest] = slas.map((sla) => ({ name: sla.name, ...standingOf(sla) }));
  if (!first) return <span class="muted">{boardWords().noSla}</span>;
  const breach = first.tone !== "breached" && rest.find(({ tone }) => tone === "breached");
  return (
    <>
      <span class={`standing ${first.tone}`} title={first.name}>
        {first.text}
      </span>{" "}
      {breach && (
        <span class="also breached">
          {commonWords().breached}: {breach.name}
        </span>
      )}
    </>
  );
}

interface CellProps {
  answer: Answer<IncidentList>;
  record: ListedIncident;
  name: string;
}

export function Cell({ answer: { value: list, meta }, record, name }: CellProps) {
  const zones = list.time_zone;
  const slas = name === "sla" && record.sla;
  if (slas) return <SlaCell slas={slas} />;
  const value = record[name];
  if (value === undefined) return <em class="muted">{boardWords().unreadable}</em>;
  if (name === "last_note") return record.last_note ? <Note note={record.last_note} zones={zones} /> : null;
  if (name === "new_notes")
    return (
      <>
        {record.new_notes?.map((note) => (
          <Note key={`${note.field}${note.time}`} note={note} zones={zones} />
        ))}
      </>
    );
  if (name === "number")
    return (
      <RecordLink
        number={value}
        place="row"
        kind={(record.kind ?? "incident") === "incident" ? "incident" : "task"}
      />
    );
  if (name === "kind") return boardWords().kinds[value] ?? value;
  if (name === "assigned_to" && value === "") return <span class="muted">{commonWords().nobody}</span>;
  const text = valueText(meta, zones, name, value, list.labels[name]?.[value]);
  return name === "priority" && value ? (
    <Priority label={text} value={record.kind ? undefined : value} />
  ) : (
    text
  );
}
