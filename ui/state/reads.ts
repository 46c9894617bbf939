// How a screen is read, and read again.
import type { Arguments, Incident, IncidentList, ViewMeta } from "../../src/core/results.ts";
import type { SimilarIncidents } from "../../src/core/triage-results.ts";
import { type Answer, asFailure, read } from "../bridge.ts";
import { type CardScreen, isList, type ListScreen, type Panels, type Screen, TOOLS } from "./screens.ts";
import { current, state } from "./state.ts";
import { asBoard } from "./task-lists.ts";

export const namesIn = (argument: unknown): string[] => (Array.isArray(argument) ? argument : []);

/** A board has an SLA column whether or not the model asked for one, unless SLAs cannot be read. */
export const addsSlas = (given: Arguments) =>
  !namesIn(given.fields).includes("sla") &&
  !given.group_by &&
  !state.refused.has("slas") &&
  !current()?.answer.meta.isRequester;

async function readList(kind: ListScreen["kind"], given: Arguments): Promise<Answer<IncidentList>> {
  const readPage = (asked: Arguments) =>
    read<IncidentList>(TOOLS[kind], asked).then((answer) => (kind === "tasks" ? asBoard(answer) : answer));
  if (!addsSlas(given)) return readPage(given);
  const answer = await readPage({ ...given, fields: [...namesIn(given.fields), "sla"] }).catch(asFailure);
  if (answer instanceof Error) {
    // If the list alone can be read, it was the SLAs that failed.
    const plain = await readPage(given);
    plain.meta.warnings.push({
      code: "unreadable",
      message: answer.message,
      reasons: [{ code: "part_failed", text: "slas" }],
    });
    return plain;
  }
  const { records } = answer.value;
  if (records.length === 0 || records.some(({ sla }) => sla)) return { ...answer, given };
  // Read again, so as not to warn of a column that nobody asked for.
  state.refused.add("slas");
  return readPage(given);
}

export const readScreen = (kind: Screen["kind"], given: Arguments): Promise<Answer<object>> =>
  kind === "list" || kind === "tasks" ? readList(kind, given) : read(TOOLS[kind], given);

/** Past fixes come first. They get a search of their own, as an outage's children would crowd them out. */
async function readSimilar(identifier: unknown, { states }: ViewMeta): Promise<Answer<SimilarIncidents>> {
  const find = (state?: string[]) => read<SimilarIncidents>("find_similar_incidents", { identifier, state });
  if (!states) return find();
  const [fixed, any] = await Promise.all([find([...states.resolved, states.closed]), find()]);
  const records = new Map(
    [...fixed.value.records, ...any.value.records].map((record) => [record.number, record]),
  );
  const labels = { state: { ...fixed.value.labels.state, ...any.value.labels.state } };
  return {
    ...any,
    value: { ...any.value, records: [...records.values()], labels },
    meta: { ...any.meta, warnings: [...fixed.meta.warnings, ...any.meta.warnings] },
  };
}

export function readPanel({ answer }: CardScreen, name: keyof Panels): Promise<Answer<object>> {
  const identifier = answer.value.sys_id ?? answer.given.identifier;
  if (name === "similar") return readSimilar(identifier, answer.meta);
  if (name === "routing") return read("suggest_routing", { identifier });
  const include = name === "related" ? ["related", "tasks"] : ["time_in_state"];
  return read(TOOLS.incident, { identifier, fields: ["number"], include });
}

const CHILDREN_NAMED = 10;

/** A list, and not a dry run, as hosts ask the person before each call of a tool that can write. */
export function readChildren({ answer }: CardScreen): Promise<CardScreen["children"]> {
  const parent = answer.value.sys_id ?? answer.given.identifier;
  const given = { parent, query: "active=true", fields: ["number"], sort: "number", limit: CHILDREN_NAMED };
  return read<IncidentList>(TOOLS.list, given).then(
    ({ value: { total, records } }) => ({
      total: total ?? (records.length < CHILDREN_NAMED ? records.length : null),
      numbers: records.flatMap(({ number }) => number ?? []),
    }),
    () => ({ total: null, numbers: [] }),
  );
}

/** A fresh read gives only the newest entries. Older ones that are shown stay, if the two pages meet. */
function withOlderEntries(fresh: Incident, shown: Incident): Incident {
  const { _journal: entries = [], _journal_info: info } = fresh;
  const oldest = entries.at(-1)?.time;
  const known = shown._journal ?? [];
  if (!oldest || !info?.older_until || !known.some(({ time }) => time === oldest)) return fresh;
  const older = known.filter(({ time }) => time !== null && time < oldest);
  return {
    ...fresh,
    _journal: [...entries, ...older],
    _journal_info: { ...info, older_until: shown._journal_info?.older_until },
  };
}

async function freshCard(screen: CardScreen): Promise<Partial<CardScreen>> {
  const stale = Object.keys(screen.panels) as (keyof Panels)[];
  const [answer, panels, children] = await Promise.all([
    read<Incident>(TOOLS[screen.kind], screen.answer.given),
    Promise.all(stale.map(async (name) => [name, await readPanel(screen, name)])),
    screen.children && readChildren(screen),
  ]);
  return {
    answer: { ...answer, value: withOlderEntries(answer.value, screen.answer.value) },
    panels: { ...screen.panels, ...Object.fromEntries(panels) },
    children: children ?? screen.children,
  };
}

/** The arguments of the page before, or undefined on the first. A list that began part-way goes back by offset. */
export function pageBefore({ earlier, answer: { value, given } }: ListScreen): Arguments | undefined {
  const { offset, limit, total } = value;
  if (earlier.length > 0 || offset === 0) return earlier.at(-1);
  return { ...given, cursor: undefined, offset: Math.max(0, Math.min(offset, total ?? offset) - limit) };
}

export const isPastEnd = ({ records, offset, total, next_cursor }: IncidentList) =>
  records.length === 0 && offset > 0 && (total === null ? next_cursor === null : offset >= total);

/** A last page whose incidents have all left the list gives way to the page before it. */
async function freshList(screen: ListScreen): Promise<Partial<ListScreen>> {
  const fresh = { ...screen, answer: await readList(screen.kind, screen.answer.given) };
  const before = isPastEnd(fresh.answer.value) && pageBefore(fresh);
  if (!before) return { answer: fresh.answer, earlier: screen.earlier };
  return freshList({
    ...screen,
    answer: { ...fresh.answer, given: before },
    earlier: screen.earlier.slice(0, -1),
  });
}

/** Applies what `work` reads, unless a later read of the screen has begun. */
async function replaceWith<Shown extends Screen>(screen: Shown, work: Promise<Partial<Shown>>) {
  const turn = ++screen.reads;
  const changes = await work;
  if (turn === screen.reads) Object.assign(screen, changes, { isOutdated: false });
}

export const readAgain = (screen: Screen) =>
  reread(screen).catch((error) => {
    screen.isOutdated = true;
    throw error;
  });

function reread(screen: Screen): Promise<void> {
  if (isList(screen)) return replaceWith(screen, freshList(screen));
  if (screen.kind === "incident" || screen.kind === "task") return replaceWith(screen, freshCard(screen));
  return readWith(screen, screen.answer.given);
}

/** Shows the same screen for other arguments. */
export const readWith = <Shown extends Screen>(screen: Shown, given: Arguments, also?: Partial<Shown>) =>
  replaceWith(
    screen,
    readScreen(screen.kind, given).then((answer) => ({ ...also, answer }) as Partial<Shown>),
  );
