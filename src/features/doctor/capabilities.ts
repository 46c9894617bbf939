import { NO_RECORD } from "../../instance/filter-probes.ts";
import type { Lookups } from "../../records/lookups.ts";
import { allOf, type Query, where } from "../../servicenow/query/query.ts";

interface Capability {
  /** Only reads, and fetches no incident content. Throws where the account lacks it. */
  probe(lookups: Lookups): Promise<void>;
  /** What an admin can do about it. */
  needs: string;
}

const readsTable = (table: string, query?: Query) => (lookups: Lookups) => lookups.probeTable(table, query);

/** What the tools use beyond the incident table, each of which an instance may withhold. */
export const CAPABILITIES = {
  metadata: {
    probe: (lookups) => lookups.probe("/api/now/ui/meta/sys_user_group"),
    needs: "access to /api/now/ui/meta, or the roles personalize_dictionary and personalize_choices",
  },
  slas: { probe: readsTable("task_sla"), needs: "a read ACL on task_sla (stock: the role itil)" },
  aggregates: {
    probe: (lookups) =>
      lookups.probe("/api/now/stats/incident", { sysparm_count: true, sysparm_query: `sys_id=${NO_RECORD}` }),
    needs: "access to the Aggregate API (where its ACL is on, the role snc_platform_rest_api_access)",
  },
  history: {
    probe: readsTable("sys_audit", allOf(where("documentkey", "=", NO_RECORD))),
    needs: "the role audit_viewer",
  },
  memberships: {
    probe: readsTable("sys_user_grmember"),
    needs: "a read ACL on sys_user_grmember (stock: the role itil)",
  },
  knowledge: {
    probe: readsTable("kb_knowledge"),
    needs: "read access to a knowledge base, through its user criteria",
  },
  attachments: {
    probe: (lookups) =>
      lookups.probe("/api/now/attachment", { sysparm_query: `table_sys_id=${NO_RECORD}`, sysparm_limit: 1 }),
    needs: "access to the Attachment API (where its ACL is on, the role snc_platform_rest_api_access)",
  },
  on_call: {
    probe: (lookups) => lookups.probe("/api/now/on_call_rota/whoisoncall", { group_ids: NO_RECORD }),
    needs: "the On-Call Scheduling plugin, and the role itil or rota_manager",
  },
} satisfies Record<string, Capability>;
