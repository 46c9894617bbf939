// The tools of requester mode. They keep their names, and take only what someone who raises tickets needs.

import * as z from "zod";
import type { UploadArguments } from "../../features/attachments/upload.ts";
import { attach, comment, escalateOrReopen, markFixed, report } from "../../features/requester/changes.ts";
import type { KnownOutage } from "../../features/requester/outages.ts";
import { knownOutages } from "../../features/requester/outages.ts";
import { getTicket, listTickets } from "../../features/requester/tickets.ts";
import { withNotesCut } from "../../output/notes.ts";
import { isBookmark } from "../../output/parts.ts";
import { lines, warningLines } from "../../output/quoting.ts";
import type { CatalogItem } from "../../records/catalog.ts";
import { searchCatalog } from "../../records/catalog.ts";
import { addAttachmentTool } from "../add-attachment.ts";
import { readRest } from "../get-incident.ts";
import { COUNT, INCIDENT, OBJECTS, output, TEXT, TEXTS } from "../outputs.ts";
import { allowDuplicate, dryRun, identifier, longText, moment, name, names } from "../parameters.ts";
import { searchKnowledgeTool } from "../search-knowledge.ts";
import { catalogText } from "../text/catalog.ts";
import { storedText } from "../text/incident.ts";
import type { Tool } from "../tool.ts";
import { defineTool } from "../tool.ts";
import { outagesText, outcomeText, ticketsText, ticketText } from "./text.ts";

const ticket = identifier().describe("Ticket number");
const urgency = z.enum(["high", "medium", "low"]).optional();
const UNLISTED = ["dry_run"];

const listing = (toolName: string, description: string, withItems: boolean) =>
  defineTool({
    name: toolName,
    title: withItems ? "List my tickets and orders" : "List my tickets",
    effect: "read",
    hasView: true,
    description,
    input: {
      state: names().optional().describe("`open`, `closed` or `all`. By default open, or all with `text`"),
      text: name().optional().describe("Words of its title or description, e.g. VPN"),
    },
    output: output({ records: OBJECTS, total: COUNT, warnings: TEXTS }),
    run: (given, call) => listTickets(call, given, withItems),
    excerpts: async (out, list, warnings) => ({
      ...list,
      records: await withNotesCut(out, list.records, warnings),
    }),
    render: ticketsText,
  });

const reading = (toolName: string, description: string) =>
  defineTool({
    name: toolName,
    title: "Read my ticket",
    effect: "read",
    hasView: true,
    description,
    input: { identifier: ticket, until: moment().describe("For older comments") },
    output: INCIDENT,
    run: (given, call) =>
      isBookmark(given.identifier) ? readRest(call.metadata, given.identifier) : getTicket(call, given),
    render: (value, view, _given, out) => storedText(value, "_text") || ticketText(value, view, out),
  });

const lookUp = defineTool({
  name: "lookup_references",
  title: "Check for an outage, or find a form",
  effect: "read",
  description:
    "Check whether something is down for everyone, or find the catalog form for ordering a device, software or access.",
  input: {
    kind: z.enum(["service", "catalog_item"]).describe("`service` for known outages, or `catalog_item`"),
    text: name().describe("What it is, e.g. VPN or laptop"),
  },
  output: output({ kind: TEXT, records: OBJECTS, warnings: TEXTS }),
  async run({ kind, text }, call) {
    const records = kind === "service" ? await knownOutages(call, text) : await searchCatalog(call, text);
    return { kind, records, warnings: call.warnings.messages };
  },
  render({ kind, records, warnings }, view) {
    const found =
      kind === "service"
        ? outagesText(records as KnownOutage[], view)
        : catalogText(records as CatalogItem[]);
    return lines(found, warningLines(warnings));
  },
});

const create = defineTool({
  name: "create_incident",
  title: "Report a problem",
  effect: "add",
  description:
    "Report something that does not work to the service desk, in the user's name. It says if they have one like it open.",
  input: {
    short_description: longText().describe("One line"),
    description: longText().optional().describe("What happens, since when, what was tried"),
    urgency: urgency.describe("`high` if they cannot work, `medium` or `low`"),
    idempotency_key: name().optional(),
    allow_duplicate: allowDuplicate,
    dry_run: dryRun,
  },
  unlisted: [...UNLISTED, "idempotency_key", "allow_duplicate"],
  output: INCIDENT,
  run: (given, call) => report(call, given),
  render: (value) => outcomeText(value, "is with the service desk"),
});

const answer = defineTool({
  name: "add_incident_comment",
  title: "Write to the service desk",
  effect: "note",
  description: "Send the desk an answer or news on a ticket.",
  input: {
    identifier: ticket,
    text: longText().describe("The user's words"),
    field: z.enum(["comments"]).optional(),
    dry_run: dryRun,
  },
  unlisted: [...UNLISTED, "field"],
  output: INCIDENT,
  run: (given, call) => comment(call, given),
  render: (value) => outcomeText(value, "has your comment"),
});

const update = defineTool({
  name: "update_incident",
  title: "Escalate or reopen",
  effect: "change",
  description:
    "Escalate a ticket, or reopen one whose trouble is back. If the change is not allowed, the desk still gets the comment.",
  input: {
    identifier: ticket,
    comment: longText().describe("Why, in the user's words"),
    urgency: urgency.describe("`high`, `medium` or `low`"),
    reopen: z.boolean().optional().describe("It was marked as fixed, and is not"),
    dry_run: dryRun,
  },
  unlisted: UNLISTED,
  output: INCIDENT,
  run: (given, call) => escalateOrReopen(call, given),
  render: (value, _view, given) =>
    outcomeText(
      value,
      `has your comment, and ${[given.reopen && "is open", given.urgency && `its urgency is ${given.urgency}`].filter(Boolean).join(", and ")}`,
    ),
});

const resolve = defineTool({
  name: "resolve_incident",
  title: "Say that it is fixed",
  effect: "change",
  description: "Tell the desk that a ticket is fixed or no longer needed, and resolve it if that is allowed.",
  input: {
    identifier: ticket,
    notes: longText().describe("The user's words, e.g. It works again"),
    dry_run: dryRun,
  },
  unlisted: UNLISTED,
  output: INCIDENT,
  run: (given, call) => markFixed(call, given),
  render: (value) => outcomeText(value, "is marked as fixed"),
});

/** An agent's tool, described for a requester and with only these arguments. */
function narrowedTool(tool: Tool, description: string, kept: string[], unlisted: string[] = []): Tool {
  const input = Object.fromEntries(
    Object.entries(tool.input).filter(([key]) => [...kept, ...unlisted].includes(key)),
  );
  return { ...tool, description, input, unlisted };
}

export const REQUESTER_TOOLS = [
  narrowedTool(
    searchKnowledgeTool,
    "Search help articles for a fix or a how-to, or read one by its number.",
    ["text", "number"],
    ["limit"],
  ),
  lookUp,
  create,
  listing(
    "list_tasks",
    "The user's tickets and catalog orders: who has each, what it waits for, and its latest comment.",
    true,
  ),
  listing("list_incidents", "As list_tasks, without orders.", false),
  reading("get_incident", "One ticket with all its comments."),
  reading("get_task", "One catalog order (RITM): its stage, who must approve it, and its comments."),
  answer,
  update,
  resolve,
  narrowedTool(
    { ...addAttachmentTool, run: (given, call) => attach(call, given as unknown as UploadArguments) },
    "Attach a file or screenshot to a ticket.",
    ["identifier", "file_name", "text", "base64", "path"],
    UNLISTED,
  ),
];
