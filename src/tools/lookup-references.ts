import * as z from "zod";
import { counted } from "../core/words.ts";
import { EXTRAS, type Kind, lookUpReferences, type Reference } from "../features/directory/lookup.ts";
import { DIRECTORIES, inactiveHint } from "../instance/references.ts";
import { inQuotes, label, lines, warningLines } from "../output/quoting.ts";
import { localTime, type View, zoneLine } from "../output/values.ts";
import { searchCatalog } from "../records/catalog.ts";
import { OBJECTS, output, TEXT, TEXTS } from "./outputs.ts";
import { name } from "./parameters.ts";
import { catalogText } from "./text/catalog.ts";
import { referenceRelationsText } from "./text/related.ts";
import { defineTool } from "./tool.ts";

const MAX_DETAIL = 400;
const TASK_KINDS = ["problem", "change"];
/** Less than this would match almost anything. */
const FEWEST_LETTERS = 3;

const nextTry = (text: string) =>
  text.trim().length > FEWEST_LETTERS ? "Try fewer letters." : "Ask the user what else it may be called.";

function referenceText(view: View, reference: Reference, isNamesake: boolean): string {
  const details = Object.entries(reference.details).map(
    ([field, value]) => `${field}: ${field.endsWith("_date") ? localTime(view, value) : label(value)}`,
  );
  const marks = [
    !reference.exact && "partial match",
    reference.inactive && "inactive",
    isNamesake && `sys_id ${reference.sys_id}`,
  ];
  const people = (title: string, names: string[] | undefined, text = label) =>
    names && `  ${title}: ${names.map(text).join("; ") || "none"}`;
  return lines(
    `- ${[label(reference.name), ...marks, ...details].filter(Boolean).join("; ")}`,
    reference.support_group && `  support group: ${label(reference.support_group)}`,
    people("on call now, first to call first", reference.on_call, inQuotes),
    people("members", reference.members),
    people("groups", reference.groups),
    referenceRelationsText(view, reference),
  );
}

export const lookupReferencesTool = defineTool({
  name: "lookup_references",
  title: "Look up people, groups and CIs",
  effect: "read",
  description:
    "Look up a user, group, CI, service, problem or change; see members and who is on call. Other tools take whole names directly; before a write, look up a first name here.",
  input: {
    kind: z
      .enum([...(Object.keys(DIRECTORIES) as Kind[]), "catalog_item"])
      .describe("`user`, `group`, `ci`, `service`, `problem`, `change` or `catalog_item`"),
    text: name().describe(
      "All or part of a name, email, number or title; for a problem or change, also its CI",
    ),
    include: z
      .array(z.enum(EXTRAS))
      .optional()
      .describe(
        "Of `members` (for a user: their groups), `on_call`, `devices` and `shifts` (of a user); for a CI or service also `support_group`, `changes`, `dependencies`, `outages`",
      ),
  },
  output: output({ kind: TEXT, records: OBJECTS, warnings: TEXTS }),
  async run({ kind, ...given }, call) {
    if (kind !== "catalog_item") return lookUpReferences(call, { kind, ...given });
    return { kind, records: await searchCatalog(call, given.text), warnings: call.warnings.messages };
  },
  async render(value, view, { text }, output) {
    if (value.kind === "catalog_item") return lines(catalogText(value.records), warningLines(value.warnings));
    const { kind, records: stored, searched, time_zone, warnings } = value;
    const records = await Promise.all(
      stored.map(async (record) => ({
        ...record,
        details: await output.readableFields(record.details, MAX_DETAIL),
      })),
    );
    const isCut = records.some(({ details }) => Object.values(details).some((value) => value.endsWith("…")));
    return lines(
      records.length > 0
        ? `${counted(records.length, DIRECTORIES[kind].noun)}.`
        : `No ${DIRECTORIES[kind].noun} that this account can read matches.${searched ? ` Searched: ${searched.join(", ")}. ${nextTry(text)}${inactiveHint(DIRECTORIES[kind])}` : ""}`,
      warningLines(warnings),
      ...records.map((record) =>
        referenceText(view, record, records.filter((other) => other.name === record.name).length > 1),
      ),
      isCut && `Text ending in … is cut${TASK_KINDS.includes(kind) ? "; get_task has all of it" : ""}.`,
      time_zone && zoneLine(view),
      records.length === 1 && records[0]?.url,
    );
  },
});
