import { groupLines } from "../../core/grouped-lines.ts";
import type { BulkResult, BulkRun, FieldChange, LinkResult, LinkRun } from "../../core/results.ts";
import { counted, shorten } from "../../core/words.ts";
import { fieldOf } from "../../instance/schema.ts";
import { label, lines, oneLine, warningLines } from "../../output/quoting.ts";
import { type View, valueText, zoneLine } from "../../output/values.ts";
import { didNotTake } from "../../tables/planned.ts";
import { approvalLine, changeText, numbersOf } from "./write.ts";

type Item = BulkResult | LinkResult;

/** After a real run, a line that needs no action gives a count in place of more numbers than this. */
const MAX_NAMED = 3;
/** A field that took more different values than this is summed up in one line. */
const MAX_VALUES = 10;
/** What the instance changed by itself is shown with its old value, unless there were more than this. */
const MAX_OLD_VALUES = 3;

function grouped(
  items: Item[],
  linesOf: (item: Item) => string[],
  mostNamed = Number.POSITIVE_INFINITY,
): string[] {
  return groupLines(items.map((item) => ({ number: label(item.number), lines: linesOf(item) }))).map(
    ({ line, numbers }) => {
      const whose =
        numbers && (numbers.length > mostNamed ? `${numbers.length} of them` : numbers.join(", "));
      return `- ${whose ? `${whose}: ` : ""}${line}`;
    },
  );
}

/** The model chose the new values, so it is told only that they took, and any old text that is now gone. */
function storedLine(view: View, change: FieldChange, all: FieldChange[]): string {
  const { field, status, from, to, to_label, automatic } = change;
  const { kind, choices } = fieldOf(view.schema, field);
  if (kind === "journal") return `${field}: ${status === "unchanged" ? "already there" : "added"}`;
  if (all.every((other) => other.field !== field || other.status === "unchanged"))
    return `${field}: already so`;
  const losesText = from && status === "applied" && !choices && (kind === "text" || kind === "list");
  if (losesText) return changeText(view, change, false);
  if (automatic && kind === "time") return `${field}: ${to ? "stamped" : "cleared"} by the instance`;
  const variety = (side: "from" | "to") =>
    new Set(all.filter((other) => other.field === field).map((other) => other[side])).size;
  if (variety("to") > MAX_VALUES) return `${field}: ${automatic ? "set by the instance" : "each as asked"}`;
  if (automatic && variety("from") <= MAX_OLD_VALUES)
    return `${changeText(view, change, false)}, by the instance`;
  return `${field}: ${to ? valueText(view, field, shorten(to, 80), to_label) : "(empty)"}${automatic ? ", by the instance" : ""}`;
}

function detailLines(view: View, items: Item[], isDryRun: boolean): string[] {
  const changesOf = ({ changes = [] }: Item) => changes.filter((change) => !didNotTake(change));
  const all = items.flatMap(changesOf);
  const plannedLine = (change: FieldChange) =>
    `${changeText(view, change, false)}${change.automatic ? ", by the instance" : ""}`;
  const reachOf = ({ children, audience }: Item) => [
    ...(children ? [`children follow: ${numbersOf(children)}`] : []),
    ...(isDryRun && audience ? [`seen by ${oneLine(audience)}`] : []),
  ];
  return [
    ...(isDryRun
      ? grouped(items, (item) => changesOf(item).map(plannedLine))
      : grouped(items, (item) => changesOf(item).map((change) => storedLine(view, change, all)), MAX_NAMED)),
    ...grouped(items, reachOf),
    ...grouped(items, ({ understood = [] }) => understood.map(oneLine)),
    ...grouped(items, ({ warnings = [] }) => warnings.map((warning) => `Warning: ${oneLine(warning)}`)),
  ];
}

/** Failures lead. What the incidents share is said once, and the rest by number. */
function batchText(run: BulkRun | LinkRun, view: View, headline: string): string {
  const items: Item[] = run.results;
  const isTroubled = ({ error, status }: Item) => error !== undefined || status === "partly_updated";
  const troubles = items.filter(isTroubled).map(({ number, error, warnings = [] }) => ({
    number: label(number),
    lines: [oneLine(error ?? warnings.join(" "))],
  }));
  const fine = items.filter((item) => !item.error && item.status !== "already_linked");
  const hasTime = fine.some(({ changes = [] }) =>
    changes.some(({ field, automatic }) => !automatic && fieldOf(view.schema, field).kind === "time"),
  );
  return lines(
    ...groupLines([...troubles, { number: "", lines: [] }]).map(
      ({ line, numbers = [] }) => `Not done, ${numbers.join(", ")}: ${line}`,
    ),
    headline,
    run._dry_run && fine.map(({ number }) => label(number)).join(", "),
    warningLines(run.warnings),
    ...detailLines(
      view,
      fine.map((item) => (isTroubled(item) ? { ...item, warnings: [] } : item)),
      run._dry_run ?? false,
    ),
    approvalLine(run),
    hasTime && zoneLine(view),
  );
}

const countOf = (items: Item[], ...statuses: Item["status"][]) =>
  items.filter(({ status }) => statuses.includes(status)).length;

const dryRunLead = ({ _blockers }: BulkRun | LinkRun) =>
  `Dry run, nothing was written.${_blockers ? " The real call would be refused, in whole or in part." : ""}`;

export function bulkText(run: BulkRun, view: View): string {
  const { results, callers_told, _dry_run } = run;
  const earlier = countOf(results, "already_done", "unchanged");
  const parts = [
    _dry_run
      ? `${dryRunLead(run)} ${counted(countOf(results, "planned"), "incident")} would be changed.`
      : `${countOf(results, "updated")} of ${counted(results.length, "incident")} updated as asked.`,
    earlier > 0 && `${earlier} already ${earlier === 1 ? "was" : "were"} so.`,
    callers_told > 0 &&
      `${counted(callers_told, "caller")} ${_dry_run ? "would be" : callers_told === 1 ? "is" : "are"} told.`,
  ];
  return batchText(run, view, parts.filter(Boolean).join(" "));
}

/** The columns whose names do not say what they mean. */
const RELATIONS: Record<string, string> = {
  rfc: " (the change that fixes)",
  m2m_kb_task: " (an attached article)",
};

export function linkText(run: LinkRun, view: View): string {
  const { field, target, results, _dry_run } = run;
  const earlier = countOf(results, "already_linked");
  const relation = `${label(target)}, as \`${field}\`${RELATIONS[field] ?? ""}`;
  const headline = _dry_run
    ? `${dryRunLead(run)} ${counted(countOf(results, "planned"), "incident")} to be linked to ${relation}.`
    : `${countOf(results, "linked") + earlier} of ${counted(results.length, "incident")} linked to ${relation}.`;
  return batchText(run, view, `${headline}${earlier > 0 ? ` ${earlier} already linked.` : ""}`);
}
