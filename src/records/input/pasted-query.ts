import { invalid } from "../../core/failure.ts";
import { quoted } from "../../core/words.ts";
import { parseQuery } from "../../servicenow/query/parse.ts";
import type { Query, Term } from "../../servicenow/query/query.ts";
import type { Context } from "../context.ts";
import type { TableSpec } from "../spec.ts";
import { INCIDENT } from "../spec.ts";
import { type LinkTarget, linkTarget } from "./link-target.ts";

const COPY_QUERY = "In the classic list, right-click the filter's last condition and choose Copy query.";

/** The escapes of a space, a sign or a non-ASCII byte. No browser escapes a letter or a digit. */
const ESCAPE = /%(?:2[\da-f]|3[a-f]|[46]0|[57][b-e]|[89a-f][\da-f])/gi;

/** Parameters that may narrow a list from outside its encoded query: a search, a related list, or a field's name. */
const NARROWS = /^(sysparm_(search|collection)$|(?!sysparm_|jvar_|utm_)[a-z][a-z\d_.]*$)/;

function filterIn(params: URLSearchParams): string {
  const [narrowing] = [...params].find(([name, value]) => value && NARROWS.test(name)) ?? [];
  if (narrowing)
    throw invalid(
      `That link has ${quoted(narrowing)}, which may narrow the list beyond its filter. ${COPY_QUERY}`,
    );
  if (params.has("sysparm_tiny"))
    throw invalid(`That link is shortened, and does not hold its filter. ${COPY_QUERY}`);
  const parts = ["sysparm_fixed_query", "sysparm_query"]
    .flatMap((name) => params.getAll(name))
    .filter(Boolean);
  if (parts.length > 1 && parts.some((part) => part.includes("^NQ")))
    throw invalid(
      "That link has two filters, and ^NQ keeps them from being joined. Write them as one query.",
    );
  return parts.join("^");
}

function filterOfList({ path, params }: LinkTarget, { table, noun }: TableSpec): string {
  if (path.endsWith(`/${table}_list.do`)) return filterIn(params);
  throw invalid(
    `That link is to ${quoted(path)}, which is not a list of ${table === INCIDENT.table ? "incidents" : `the table ${table}`} with its filter in the address. For one ${noun}, use get_${noun}. ${COPY_QUERY}`,
  );
}

/** The text decoded, if an address bar could have held it: `97% full` and `%DATE%` could not. */
function fromAddressBar(text: string): string | undefined {
  if (!text.includes("%") || /[\s%]/.test(text.replace(ESCAPE, ""))) return undefined;
  try {
    return decodeURIComponent(text);
  } catch {
    return undefined;
  }
}

/** A ticket may really hold `Q3%20plan.pdf`, so a search within text looks for the value as it was written too. */
function withWrittenForms(query: Query, written: string): Query {
  const segments = written.split("^").map((segment) => segment.replace(/^(OR|NQ)/, ""));
  const bothForms = (term: Term): Term[] => {
    if (term.kind !== "condition" || !/^(LIKE|STARTSWITH|ENDSWITH)$/.test(term.operator)) return [term];
    const start = `${term.field}${term.operator}`;
    const value = segments
      .flatMap((segment) => (segment.startsWith(start) ? [segment.slice(start.length)] : []))
      .find((candidate) => fromAddressBar(candidate) === term.value);
    return value ? [term, { ...term, value }] : [term];
  };
  const branches = query.branches.map((clauses) => clauses.map((clause) => clause.flatMap(bothForms)));
  return { ...query, branches };
}

/** The `query` argument: an encoded query, a list's link, or a piece of one from the address bar. */
export function readQuery(
  { metadata, warnings }: Pick<Context, "metadata" | "warnings">,
  typed = "",
  spec = INCIDENT,
): Query {
  const text = typed.trim();
  const page = linkTarget(text, metadata.origin);
  if (page || /^\??sysparm_query=|^[^\s/?]+&sysparm_\w+=\S*$/.test(text)) {
    const filter = page
      ? filterOfList(page, spec)
      : filterIn(new URLSearchParams(text.replace(/^(\??sysparm_query=)?/, "sysparm_query=")));
    warnings.add("assumed", filter ? `The link's filter is ${quoted(filter)}.` : "The link has no filter.");
    return parseQuery(filter);
  }
  const decoded = fromAddressBar(text);
  if (decoded) {
    warnings.add(
      "assumed",
      `\`query\` looks URL-encoded, and was read as ${quoted(decoded)}. For a real %, write %25.`,
    );
    return withWrittenForms(parseQuery(decoded), text);
  }
  if (/%(20|3D|5E)/.test(text))
    warnings.add("percent_in_query", "Part of `query` looks URL-encoded, and was taken as it is written.");
  return parseQuery(typed);
}
