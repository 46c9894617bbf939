// A write or its dry run, of one record or many, as rows.
import type {
  Arguments,
  BulkResult,
  BulkRun,
  Incident,
  Reason,
  ViewWarning,
} from "../../src/core/results.ts";
import { type Answer, asFailure, read, write } from "../bridge.ts";

export interface Call {
  tool: string;
  given: Arguments;
}

export interface Row extends Pick<BulkResult, "number" | "status" | "changes" | "children"> {
  warnings: ViewWarning[];
  readers: Reason[];
}

export interface Run {
  calls: Call[];
  /** The arguments with which the person has accepted what would otherwise be refused. */
  consents: Arguments;
  rows: Row[];
  /** Those that concern no single row. */
  warnings: ViewWarning[];
  needsApproval: boolean;
}

type Part = Pick<Run, "rows" | "warnings" | "needsApproval">;

export const isDone = ({ status }: Row) => ["updated", "unchanged", "already_done"].includes(status);

export const isBlocker = ({ code }: ViewWarning) => code === "would_be_refused";

function statusOf({ _dry_run, _replayed, _outcome, _changes = [] }: Incident): Row["status"] {
  if (_outcome === "commented" || (!_dry_run && _changes.some(({ requested }) => requested !== undefined)))
    return "partly_updated";
  if (_replayed) return "already_done";
  return _dry_run ? "planned" : "updated";
}

function partOf({ value, meta }: Answer<BulkRun | Incident>): Part {
  const needsApproval = value._needs_approval === true;
  if (!("_labels" in value)) {
    const rows = value.results.map((result) => ({
      ...result,
      warnings: [],
      readers: [],
      ...meta.rows?.[result.number],
    }));
    return { rows, warnings: meta.warnings, needsApproval };
  }
  const own = meta.warnings.filter((warning) => !isBlocker(warning));
  if (value._outcome === "commented")
    own.push({ message: value._warnings.join(" "), reasons: [{ code: "desk_only" }] });
  const row = {
    number: String(value.number ?? ""),
    status: statusOf(value),
    changes: value._changes,
    children: value._children,
    warnings: own,
    readers: Object.values(meta.rows ?? {}).flatMap(({ readers }) => readers),
  };
  return { rows: [row], warnings: meta.warnings.filter(isBlocker), needsApproval };
}

/** Among several calls, one that fails is a row like any other. */
function failedPart({ given }: Call, error: unknown): Part {
  const { code, message, meta } = asFailure(error);
  const status = code === "outcome_unknown" ? "unknown" : "failed";
  const warnings = [{ message, reasons: meta.reasons ?? [{ code }] }];
  return {
    rows: [{ number: String(given.identifier), status, warnings, readers: [] }],
    warnings: [],
    needsApproval: false,
  };
}

export async function perform(calls: Call[], consents: Arguments, isDryRun: boolean): Promise<Run> {
  const parts: Part[] = [];
  for (const call of calls) {
    const given = { ...call.given, ...consents };
    const answer = isDryRun
      ? read<BulkRun | Incident>(call.tool, { ...given, dry_run: true })
      : write<BulkRun | Incident>(call.tool, given);
    parts.push(
      await answer.then(partOf, (error) =>
        calls.length > 1 ? failedPart(call, error) : Promise.reject(error),
      ),
    );
  }
  return {
    calls,
    consents,
    rows: parts.flatMap(({ rows }) => rows),
    warnings: parts.flatMap(({ warnings }) => warnings),
    needsApproval: parts.some(({ needsApproval }) => needsApproval),
  };
}
