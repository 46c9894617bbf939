import { Failure, invalid } from "../../core/failure.ts";
import { listed, quoted, unique } from "../../core/words.ts";
import { isSysId } from "../../servicenow/row.ts";
import { kindByPrefix } from "../kinds.ts";
import { type LinkTarget, linkTarget } from "./link-target.ts";
import { withoutMarkup } from "./link-wrappers.ts";

export interface Identifier {
  field: "sys_id" | "number";
  value: string;
}

/** A table and a sys_id in a path. `-1` is a record that is not saved yet. */
const TAB = /\/(\w+)\/([\da-f]{32}\b|-1)/g;

/** Tabs that are opened to look something up, and are never the ticket that is meant. */
const DIRECTORY_TABLE = /^(sys_user|cmdb_|cmn_|core_company)/;

/** The global search, which opens a record when it is given the number. */
const SEARCH_PAGE = /\/(textsearch|text_search_exact_match)\.do$/;

/** The record of a Workspace path, which lists the tabs from the outermost to the one in view. */
function fromTabs(path: string, wantsIncident: boolean): string | undefined {
  const tabs = [...path.toLowerCase().matchAll(TAB)].map(([, table = "", id = ""]) => ({ table, id }));
  const tickets = tabs.filter(({ table }) => !DIRECTORY_TABLE.test(table));
  const inView = tickets.at(-1);
  const rival = wantsIncident && tickets.find(({ table, id }) => table === "incident" && id !== inView?.id);
  if (!inView || !rival) return inView?.id;
  throw new Failure(
    "ambiguous",
    `That link opens the ${inView.table} ${inView.id} as a tab inside the ${rival.table} ${rival.id}. Give the sys_id or number of the one that is meant.`,
  );
}

/** The numbers and sys_ids that a filter demands. With an alternative in it, it demands none. */
function demandedBy(filter: string): string[] {
  if (/\^(NQ|OR(?!DERBY)|RLQUERY)/.test(filter)) return [];
  return filter.split("^").flatMap((term) => /^(?:sys_id|number)=(.+)$/.exec(term)?.[1] ?? []);
}

function fromParameters({ path, params }: LinkTarget): string | undefined {
  const candidates = [
    params.getAll("sys_id"),
    params.getAll("number"),
    SEARCH_PAGE.test(path) ? params.getAll("sysparm_search") : [],
    params.getAll("sysparm_query").flatMap(demandedBy),
  ];
  const named = unique(candidates.find((values) => values.length > 0) ?? []);
  if (named.length > 1)
    throw new Failure(
      "ambiguous",
      `That link names ${listed(named.map(quoted))}. Give the one that is meant.`,
    );
  // Chat leaves a closing bracket or the like on the end of a link.
  return named[0]?.replace(/^([\w-]+)[^\w-]+$/, "$1");
}

function fromPage(page: LinkTarget, wantsIncident: boolean): string | undefined {
  const named = fromTabs(page.path, wantsIncident) ?? fromParameters(page);
  if (!wantsIncident || SEARCH_PAGE.test(page.path)) return named;
  const table = page.params.get("table") ?? /(\w+?)(?:_list)?\.do$/.exec(page.path)?.[1] ?? "incident";
  // A sys_id is one record's alone, and so is a number with another kind's prefix. Any other could be shared.
  const isUnmistakable = !named || isSysId(named) || kindByPrefix(named.toUpperCase());
  if (isUnmistakable || table === "incident" || table === "task") return named;
  throw invalid(`That link is to the table ${quoted(table)}. If an incident is meant, give its number.`);
}

/** `instance` is the address that links must lead to. */
export function parseIdentifier(typed: string, instance: string, noun = "incident"): Identifier {
  const page = linkTarget(typed, instance);
  const bare = page ? fromPage(page, noun === "incident") : withoutMarkup(typed).replace(/^#/, "");
  if (bare && isSysId(bare)) return { field: "sys_id", value: bare.toLowerCase() };
  const number = bare?.replace(/^(\p{L}+)\s+(?=\d+$)/u, "$1");
  if (number && /^[\p{L}\d][\p{L}\d_./-]{0,39}$/u.test(number) && /\d/.test(number))
    return { field: "number", value: number.toUpperCase() };
  throw invalid(
    `${quoted(typed)} is not ${noun === "incident" ? "an" : "a"} ${noun} number, a 32-character sys_id or a link to one ${noun}.`,
  );
}
