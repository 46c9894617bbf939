import * as z from "zod";
import { PERIODS } from "../records/input/window.ts";

/** Limits on arguments, set above real use. docs/results.md states them. */
const MAX = { name: 300, link: 2000, query: 6000, text: 100_000, fields: 200, allFields: 1_000_000 };

const notBlank = (schema: z.ZodString) => schema.refine((value) => value.trim() !== "", "must not be blank");

export const name = () => notBlank(z.string().max(MAX.name));
export const longText = () => notBlank(z.string().max(MAX.text));
export const fileText = () => z.string().max(MAX.allFields);
export const path = () => z.string().max(MAX.link);
export const names = () => z.array(name()).max(MAX.fields);
export const identifier = () => notBlank(z.string().max(MAX.link));

export const incident = identifier().describe("Number, sys_id or link");

export const dryRun = z.boolean().optional().describe("Preview only");

export const includeChildren = z.boolean().optional().describe("Open children resolve too");

export const includeClosed = z
  .boolean()
  .optional()
  .describe("Accept changing a closed or cancelled incident");
export const replaceLists = z.boolean().optional().describe("Accept that a list given whole drops people");
export const allowDuplicate = z.boolean().optional().describe("Write it even if you just wrote the same");

export const fieldValues = z
  .record(
    z.string().max(MAX.name),
    z.union(
      [z.string().max(MAX.text), z.number(), z.boolean(), z.null()],
      `must be text of at most ${MAX.text} characters, a number, true, false or null`,
    ),
  )
  .refine((fields) => Object.keys(fields).length <= MAX.fields, `takes at most ${MAX.fields} fields`)
  .refine(
    (fields) => JSON.stringify(fields).length <= MAX.allFields,
    `takes at most ${MAX.allFields} characters in all`,
  );

/** What create_incident and update_incident take beside `fields`. */
export const topLevelFields = {
  caller: name().optional().describe("Full name, user name, email or `me`; no first name alone"),
  group: name().optional().describe("Whole name"),
  assigned_to: name().optional().describe("As caller"),
  ci: name().optional().describe("Configuration item"),
  state: name().optional().describe("Label or value"),
  category: name().optional().describe("Label or value"),
  description: longText().optional().describe("The details"),
  work_note: longText()
    .optional()
    .describe("Internal. Saved even if a field is dropped, so claim no change in it"),
  priority: name().optional().describe("e.g. P2; sets impact and urgency"),
};

export const otherWordings = z
  .array(longText())
  .max(20)
  .optional()
  .describe("Other wordings or translations");

export const moment = () => name().optional();

export const filters = {
  state: names().optional().describe("Labels, values, hold reasons, or `open` (not resolved)"),
  priority: names().optional().describe("Labels or values, e.g. P1"),
  assigned_to: name().optional().describe("Name, user name, email, `me` or `nobody`"),
  caller: name().optional().describe("As assigned_to"),
  group: name().optional().describe("Name or `mine`"),
  was_with: name().optional().describe("Group that ever held it"),
  touched_by: name().optional().describe("Who opened or noted it in the period"),
  ci: name().optional().describe("Configuration item or service"),
  parent: identifier().optional().describe("Parent incident number"),
  category: names().optional().describe("Labels or values"),
  problem: name().optional().describe("Problem number"),
  waiting_on: z.enum(["us", "caller"]).optional().describe("`us` (caller commented last) or `caller`"),
  text: name().optional().describe("Words, all in text or notes"),
  sla: z
    .enum(["breached", "running", "overdue"])
    .optional()
    .describe("`breached`, `running` or `overdue` (breached, not ended)"),
  sla_within: name().optional().describe("Will breach within, e.g. 2h"),
  period: z
    .enum(PERIODS)
    .optional()
    .describe("`today`, `yesterday`, `this_`/`last_` `week`/`month`/`quarter`/`year`"),
  since: moment().describe("ISO date or time in the user's zone, 14:00, or 7d back"),
  until: moment().describe("As since; a date includes that day"),
  date_field: z
    .enum(["opened", "updated", "resolved", "closed"])
    .optional()
    .describe("Times test `opened` (default), `updated`, `resolved` or `closed`"),
  query: z
    .string()
    .max(MAX.query)
    .optional()
    .describe("Encoded query with stored values, e.g. urgency=1^impact=2"),
};
