// The Service Catalog API: search, one item with its variables, and submitting a record producer.
import { CATALOG, type CatalogItem } from "../data/catalog.ts";
import { createIncident } from "../database/incidents.ts";
import { translate } from "../profiles.ts";
import { wordsOf } from "../query/text-search.ts";
import { Refusal, recordNotFound } from "../refusal.ts";
import { type Answer, type Call, countParam, result } from "./call.ts";
import { bodyOf, writer } from "./table-write.ts";

const TITLE_LENGTH = 80;

const summaryOf = ({ instance: { profile } }: Call, { sys_id, type, name, summary }: CatalogItem) => ({
  sys_id,
  type,
  sys_class_name: type === "record_producer" ? "sc_cat_item_producer" : "sc_cat_item",
  name: translate(profile, name),
  short_description: translate(profile, summary),
});

function itemWith(sysId: string): CatalogItem {
  const item = CATALOG.find(({ sys_id }) => sys_id === sysId);
  if (!item) throw recordNotFound();
  return item;
}

export function searchItems(call: Call): Answer {
  const wanted = wordsOf(call.params.sysparm_text ?? "");
  const hits = CATALOG.map((item) => summaryOf(call, item)).filter(({ name, short_description }) =>
    wanted.every((word) => wordsOf(`${name} ${short_description}`).includes(word)),
  );
  return result(hits.slice(0, countParam(call, "sysparm_limit", hits.length)));
}

export function readItem(call: Call, sysId: string): Answer {
  const item = itemWith(sysId);
  const variables = item.variables.map(({ name, type, label }) => ({
    name,
    type,
    label: translate(call.instance.profile, label),
    mandatory: true,
    value: "",
  }));
  return result({ ...summaryOf(call, item), variables });
}

/** The producer's script words the incident itself, and no write ACL applies to it. */
export function submitProducer(call: Call, sysId: string): Answer {
  const item = itemWith(sysId);
  const answers: Record<string, unknown> = { ...(bodyOf(call).variables as object) };
  if (item.type !== "record_producer") throw new Refusal(400, "The item is not a record producer");
  if (item.variables.some(({ name }) => !answers[name]))
    throw new Refusal(400, "Mandatory Variables are required");
  const [user, comments] = [writer(call), String(answers.comments)];
  const fields = {
    caller_id: user.sys_id ?? "",
    contact_type: "self-service",
    urgency: String(answers.urgency),
    short_description: comments.replace(/\s+/g, " ").slice(0, TITLE_LENGTH),
    comments,
  };
  const { sys_id, number } = createIncident(call.instance, fields, user);
  return result({ sys_id, number, table: "incident", record: `api/now/table/incident/${sys_id}` });
}
