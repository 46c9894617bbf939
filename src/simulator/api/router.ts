import { openTable } from "../access.ts";
import { isEmployee } from "../employees.ts";
import { apiDenied, noSuchResource, Refusal, writeDenied } from "../refusal.ts";
import { attachmentMetadata, downloadAttachment, listAttachments, uploadAttachment } from "./attachments.ts";
import { type Answer, type Call, failure, result } from "./call.ts";
import { readItem, searchItems, submitProducer } from "./catalog.ts";
import { readArticle, searchArticles } from "./knowledge.ts";
import { onCallSpans, whoIsOnCall } from "./on-call.ts";
import { presenter } from "./present.ts";
import { tableStats } from "./stats.ts";
import { listRows, readableRow } from "./table-read.ts";
import { createRecord, updateRecord } from "./table-write.ts";
import { currentUser, tableMetadata } from "./ui.ts";

interface Route {
  methods: string[];
  /** Matched against the path after `/api/` and without a version. */
  pattern: RegExp;
  handle(call: Call, first: string, second: string): Answer;
  /** The switch that turns the API off, and how that looks. */
  gate?: [
    (
      | "uiMeta"
      | "aggregates"
      | "knowledgeApi"
      | "onCallApi"
      | "catalogApi"
      | "attachmentApi"
      | "currentUserEndpoint"
    ),
    () => Refusal,
  ];
}

function getRecord(call: Call, name: string, sysId: string): Answer {
  const table = openTable(call, name);
  return result(presenter(call, table)(readableRow(call, table, sysId)));
}

function refuseDelete(call: Call, name: string, sysId: string): Answer {
  readableRow(call, openTable(call, name), sysId);
  throw writeDenied("Delete");
}

const TABLE = /^now\/table\/([^/]+)$/;
const RECORD = /^now\/table\/([^/]+)\/([^/]+)$/;
const GET = ["GET"];
const ATTACHMENTS: Route["gate"] = ["attachmentApi", apiDenied];

const CATALOG_API: Route["gate"] = ["catalogApi", noSuchResource];

const ROUTES: Route[] = [
  { methods: GET, pattern: /^sn_sc\/servicecatalog\/items$/, handle: searchItems, gate: CATALOG_API },
  { methods: GET, pattern: /^sn_sc\/servicecatalog\/items\/(\w+)$/, handle: readItem, gate: CATALOG_API },
  {
    methods: ["POST"],
    pattern: /^sn_sc\/servicecatalog\/items\/(\w+)\/submit_producer$/,
    handle: submitProducer,
    gate: CATALOG_API,
  },
  { methods: GET, pattern: TABLE, handle: (call, name) => listRows(call, openTable(call, name)) },
  { methods: ["POST"], pattern: TABLE, handle: (call, name) => createRecord(call, openTable(call, name)) },
  { methods: GET, pattern: RECORD, handle: getRecord },
  {
    methods: ["PATCH", "PUT"],
    pattern: RECORD,
    handle: (call, name, sysId) => updateRecord(call, openTable(call, name), sysId),
  },
  { methods: ["DELETE"], pattern: RECORD, handle: refuseDelete },
  { methods: GET, pattern: /^now\/stats\/([^/]+)$/, handle: tableStats, gate: ["aggregates", apiDenied] },
  { methods: GET, pattern: /^now\/ui\/meta\/([^/]+)$/, handle: tableMetadata, gate: ["uiMeta", apiDenied] },
  {
    methods: GET,
    pattern: /^now\/ui\/user\/current_user$/,
    handle: currentUser,
    gate: ["currentUserEndpoint", noSuchResource],
  },
  { methods: GET, pattern: /^now\/attachment$/, handle: listAttachments, gate: ATTACHMENTS },
  { methods: ["POST"], pattern: /^now\/attachment\/file$/, handle: uploadAttachment, gate: ATTACHMENTS },
  { methods: GET, pattern: /^now\/attachment\/([^/]+)$/, handle: attachmentMetadata, gate: ATTACHMENTS },
  {
    methods: GET,
    pattern: /^now\/attachment\/([^/]+)\/file$/,
    handle: downloadAttachment,
    gate: ATTACHMENTS,
  },
  {
    methods: GET,
    pattern: /^sn_km_api\/knowledge\/articles$/,
    handle: searchArticles,
    gate: ["knowledgeApi", noSuchResource],
  },
  {
    methods: GET,
    pattern: /^sn_km_api\/knowledge\/articles\/(\w+)$/,
    handle: readArticle,
    gate: ["knowledgeApi", noSuchResource],
  },
  {
    methods: GET,
    pattern: /^now\/on_call_rota\/whoisoncall$/,
    handle: whoIsOnCall,
    gate: ["onCallApi", noSuchResource],
  },
  {
    methods: GET,
    pattern: /^now\/on_call_rota\/spans$/,
    handle: onCallSpans,
    gate: ["onCallApi", noSuchResource],
  },
];

function dispatch(call: Call): Answer {
  const resource = call.path.replace(/^\/api\/(\w+)\/(?:v\d\/)?/, "$1/");
  const known = ROUTES.filter(({ pattern }) => pattern.test(resource));
  const found = known.find(({ methods }) => methods.includes(call.method));
  if (!found) throw known.length > 0 ? new Refusal(405, "Method not Supported") : noSuchResource();
  const needsApiRole =
    !call.instance.behaviours.employeeRestApi && /^now\/(table|stats|attachment)/.test(resource);
  if (needsApiRole && isEmployee(call)) throw apiDenied();
  if (found.gate && !call.instance.behaviours[found.gate[0]]) throw found.gate[1]();
  if (found.handle !== downloadAttachment && !/json|\*/.test(call.headers.accept ?? "*")) {
    throw new Refusal(406, "Not Acceptable");
  }
  const [, first = "", second = ""] = found.pattern.exec(resource) ?? [];
  return found.handle(call, first, second);
}

export function route(call: Call): Answer {
  try {
    return dispatch(call);
  } catch (error) {
    if (error instanceof Refusal) return failure(error);
    throw error;
  }
}
