// Finds in a result what it shows of each record. It goes by the names that all results share, so no tool can forget to.

import type { FieldChange, Values } from "../core/results.ts";
import type { Shown } from "../policy/shown/memory.ts";
import { asText, isObject } from "../servicenow/row.ts";
import { readableText } from "./html/readable.ts";

/** A write to a parent changes these on its children, which its result does not show. */
const PASSED_ON = ["state", "hold_reason", "close_code", "close_notes"];
const RECORD_NUMBER = /^\p{L}+\d+$/u;

type Node = Record<string, unknown>;

/** A write's result holds the whole record, but its text shows only what changed. */
function fieldsOf(node: Node, isDryRun: boolean): Shown["fields"] {
  // The `changes` of a CI are change requests, and are no list.
  const changes = [node._changes, node.changes].find(Array.isArray) as FieldChange[] | undefined;
  if (changes || node._replayed)
    return Object.fromEntries(isDryRun ? [] : (changes ?? []).map(({ field, to }) => [field, to]));
  const values = Object.entries(node).filter(
    ([key, value]) => typeof value === "string" && !/^(_|sys_)/.test(key),
  );
  return Object.fromEntries(values) as Values;
}

/** The internal texts that one object holds, leaving out those that the call itself has just given. */
function textsOf(node: Node, isCopy: boolean): Shown["texts"] {
  const kinds: Record<string, Shown["texts"][number]["kind"]> = {
    work_notes: "work note",
    description: "description",
  };
  const changes = node._changes as FieldChange[] | undefined;
  const kind = node.attachment ? "attachment" : kinds[asText(node.field)];
  const held = kind ? [node.text, node.from, node.status && !isCopy ? undefined : node.to] : [];
  const descriptions = Object.keys(node).filter(
    (key) => /(^|\.)description$/.test(key) && !changes?.some(({ field }) => field === key),
  );
  return [
    ...held.map((text) => ({ kind: kind ?? "description", text })),
    // An answer on a form is the requester's own text, as a description is.
    { kind: "description" as const, text: node.question && node.answer },
    ...descriptions.map((key) => ({ kind: "description" as const, text: node[key] })),
  ].filter((one): one is Shown["texts"][number] => typeof one.text === "string" && one.text !== "");
}

function recordsIn(result: object): Shown[] {
  const found: Shown[] = [];
  const isDryRun = "_dry_run" in result && result._dry_run === true;
  const isWrite = !isDryRun && ("_changes" in result || "results" in result);
  // A new problem is given the description of its first incident.
  const isCopy = "kind" in result && result.kind === "problem";
  const visit = (node: unknown, key: string, owner?: Shown) => {
    if (Array.isArray(node)) for (const item of node) visit(item, key, owner);
    if (!isObject(node) || /labels$/.test(key)) return;
    const name =
      node.number ?? (RECORD_NUMBER.test(key) ? key : key === "records" || !key ? node.sys_id : undefined);
    const isChild = isWrite && /^_?children$/.test(key);
    const fields = () =>
      isChild ? Object.fromEntries(PASSED_ON.map((field) => [field, null])) : fieldsOf(node, isDryRun);
    const caller = asText(node.caller_id ?? node.requested_for) || undefined;
    const texts = textsOf(node, isCopy);
    const record = asText(name) || (owner || texts.length === 0 ? "" : "another record");
    const shown: Shown | undefined = record
      ? { record, caller, fields: name ? fields() : {}, texts: [] }
      : owner;
    if (shown && shown !== owner) found.push(shown);
    shown?.texts.push(...texts);
    for (const [inner, value] of Object.entries(node))
      if (typeof value === "object") visit(value, inner, shown);
  };
  visit(result, "");
  return found;
}

/** Fields are compared whole, and texts only as far as they were shown, both as stored and as a person reads them. */
export async function shownIn(whole: object, excerpted: object): Promise<Shown[]> {
  const records = recordsIn(whole);
  const withTexts = whole === excerpted ? records : recordsIn(excerpted);
  const readable = async ({ texts, ...rest }: Shown): Promise<Shown> => {
    const converted = await Promise.all(
      texts.map(async (one) => ({ ...one, text: await readableText(one.text) })),
    );
    return {
      ...rest,
      fields: {},
      texts: [...texts, ...converted.filter(({ text }, index) => text !== texts[index]?.text)],
    };
  };
  return [
    ...records.map((record) => ({ ...record, texts: [] })),
    ...(await Promise.all(withTexts.filter(({ texts }) => texts.length > 0).map(readable))),
  ];
}
