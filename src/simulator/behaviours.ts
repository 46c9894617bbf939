/** Points on which instances differ, or on which the documentation is silent. */
export interface Behaviours {
  clientSysId: "honoured" | "ignored" | "refused";
  sysIdCollision: "refused" | "overwrites";
  invalidQuery: "dropped" | "no-rows";
  unreadableQueryField: "ignored" | "forbidden";
  /** Readable fields whose terms and sorts a query ACL silently drops. */
  ignoredQueryFields: string[];
  /** Fields that a write ACL drops while the call still succeeds. */
  writeProtectedFields: string[];
  closedIncidents: "writable" | "forbidden";
  writtenPriority: "overwritten" | "kept";
  nullWrite: "clears" | "ignored";
  evaluatesJavascriptValues: boolean;
  escapesJournalMarkup: boolean;
  textSearch: "available" | "unindexed" | "dropped";
  countHeader: boolean;
  linkHeader: boolean;
  currentUserEndpoint: boolean;
  uiMeta: boolean;
  aggregates: boolean;
  knowledgeApi: boolean;
  onCallApi: boolean;
  attachmentApi: boolean;
  closedTables: string[];
  /** Restricted: only for holders of snc_basic_auth_api_access. */
  basicAuth: "allowed" | "restricted";
  clientCredentialsEnabled: boolean;
  rotatesRefreshTokens: boolean;
  reusesLiveToken: boolean;
  apiKeyCovers: "all" | "table-only";
  /** How many wrong passwords in a row lock an account. */
  lockoutAfter: number;
}

export function defaultBehaviours(lockedDown: boolean): Behaviours {
  return {
    clientSysId: "honoured",
    sysIdCollision: "refused",
    invalidQuery: "dropped",
    unreadableQueryField: "ignored",
    ignoredQueryFields: [],
    writeProtectedFields: [],
    closedIncidents: "writable",
    writtenPriority: "overwritten",
    nullWrite: "clears",
    evaluatesJavascriptValues: true,
    escapesJournalMarkup: false,
    textSearch: "available",
    countHeader: true,
    linkHeader: true,
    currentUserEndpoint: true,
    uiMeta: !lockedDown,
    aggregates: !lockedDown,
    knowledgeApi: !lockedDown,
    onCallApi: !lockedDown,
    attachmentApi: true,
    closedTables: lockedDown ? ["task_sla", "contract_sla", "sys_audit", "sys_user_grmember"] : [],
    basicAuth: "allowed",
    clientCredentialsEnabled: true,
    rotatesRefreshTokens: false,
    reusesLiveToken: false,
    apiKeyCovers: "all",
    lockoutAfter: 5,
  };
}
