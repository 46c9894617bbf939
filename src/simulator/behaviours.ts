import { FORM_TABLES } from "./schema/form-tables.ts";

/** Ignored: the field is dropped, and the call succeeds. Refused: the whole call fails. */
type EmployeeWrite = "allowed" | "ignored" | "refused";

/** Points on which instances differ, or on which the documentation is silent. */
export interface Behaviours {
  clientSysId: "honoured" | "ignored" | "refused";
  sysIdCollision: "refused" | "overwrites";
  invalidQuery: "dropped" | "no-rows";
  unreadableQueryField: "ignored" | "forbidden";
  /** Readable fields whose terms and sorts a query ACL silently drops. */
  ignoredQueryFields: string[];
  /** Dropped: a `query_range` ACL ignores every sort, and every term but tests of equality and emptiness. */
  rangeQueries: "applied" | "dropped";
  /** Fields that such an ACL guards even while `rangeQueries` is applied. */
  rangeDeniedFields?: string[];
  /** Markers dropped: only `RLQUERY…` and `ENDRLQUERY` go, and the terms between them test the outer table. */
  relatedListQueries: "applied" | "dropped" | "markers-dropped" | "no-rows";
  /** In an ascending order: first as in MariaDB, or last as in PostgreSQL. */
  emptyValuesSort: "first" | "last";
  /** Terms and sorts through `task.ref_incident`. */
  refIncidentWalks: "applied" | "dropped";
  /** The zone in which a time written out in a query is read. */
  timeLiterals: "utc" | "user-zone";
  /** The stock query rules, which keep inactive users and groups from everyone but admins. */
  hidesInactiveUsers: boolean;
  /** Whether sys_journal_field shows its rows without the audit_viewer role. */
  journalTable: "closed" | "readable";
  /** A paused resolution SLA stops when the incident is closed. */
  resolutionSlaOnResolve: "pauses" | "completes";
  /** Compatibility: a finished SLA is `achieved` or `breached`, never `completed`. */
  slaStages: "modern" | "compatibility";
  /** Whether the seeded SLA definitions have a `target`. Read only at creation. */
  slaTargets: "set" | "empty";
  /** Fields that a write ACL drops while the call still succeeds. */
  writeProtectedFields: string[];
  closedIncidents: "writable" | "forbidden";
  writtenPriority: "overwritten" | "kept";
  nullWrite: "clears" | "ignored";
  evaluatesJavascriptValues: boolean;
  escapesJournalMarkup: boolean;
  textSearch: "available" | "unindexed" | "dropped";
  /** `IR_OR_QUERY` alone. */
  orTextSearch: "applied" | "dropped";
  countHeader: boolean;
  linkHeader: boolean;
  currentUserEndpoint: boolean;
  uiMeta: boolean;
  aggregates: boolean;
  knowledgeApi: boolean;
  onCallApi: boolean;
  catalogApi: boolean;
  attachmentApi: boolean;
  closedTables: string[];
  /** Tables of a plugin that is not installed. */
  absentTables: string[];
  /** Restricted: only for holders of snc_basic_auth_api_access. */
  basicAuth: "allowed" | "restricted";
  clientCredentialsEnabled: boolean;
  rotatesRefreshTokens: boolean;
  reusesLiveToken: boolean;
  apiKeyCovers: "all" | "table-only";
  /** How many wrong passwords in a row lock an account. */
  lockoutAfter: number;

  /** The rest are about accounts with no role. False: the REST APIs' own ACLs are on, and keep them out. */
  employeeRestApi: boolean;
  /** Whether they may POST to the incident table. A record producer works either way. */
  employeeCreates: boolean;
  employeeResolves: EmployeeWrite;
  employeeUrgency: EmployeeWrite;
  employeeReopens: EmployeeWrite;
  employeeReadsOutages: boolean;
  employeeReadsApprovals: boolean;
}

export function defaultBehaviours(lockedDown: boolean): Behaviours {
  return {
    clientSysId: "honoured",
    sysIdCollision: "refused",
    invalidQuery: "dropped",
    unreadableQueryField: "ignored",
    ignoredQueryFields: [],
    rangeQueries: "applied",
    rangeDeniedFields: [],
    relatedListQueries: "applied",
    emptyValuesSort: "first",
    refIncidentWalks: "applied",
    timeLiterals: "utc",
    hidesInactiveUsers: true,
    journalTable: "closed",
    resolutionSlaOnResolve: "pauses",
    slaStages: "modern",
    slaTargets: "set",
    writeProtectedFields: [],
    closedIncidents: "writable",
    writtenPriority: "overwritten",
    nullWrite: "ignored",
    evaluatesJavascriptValues: true,
    escapesJournalMarkup: false,
    textSearch: "available",
    orTextSearch: "applied",
    countHeader: true,
    linkHeader: true,
    currentUserEndpoint: true,
    uiMeta: !lockedDown,
    aggregates: !lockedDown,
    knowledgeApi: !lockedDown,
    onCallApi: !lockedDown,
    catalogApi: true,
    attachmentApi: true,
    closedTables: lockedDown
      ? [
          "task_sla",
          "contract_sla",
          "sys_audit",
          "sys_user_grmember",
          "sysapproval_approver",
          ...Object.keys(FORM_TABLES),
        ]
      : [],
    absentTables: [],
    basicAuth: "allowed",
    clientCredentialsEnabled: true,
    rotatesRefreshTokens: false,
    reusesLiveToken: false,
    apiKeyCovers: "all",
    lockoutAfter: 5,
    employeeRestApi: true,
    employeeCreates: true,
    employeeResolves: "allowed",
    employeeUrgency: "ignored",
    employeeReopens: "allowed",
    employeeReadsOutages: true,
    employeeReadsApprovals: !lockedDown,
  };
}
