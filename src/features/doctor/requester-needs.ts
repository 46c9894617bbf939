// What requester mode uses, each tried by the read that its tool makes.

import { ownTickets } from "../../instance/role.ts";
import { searchCatalog } from "../../records/catalog.ts";
import { allOf } from "../../servicenow/query/query.ts";
import type { Call } from "../call.ts";
import { report } from "../requester/changes.ts";
import { knownOutages } from "../requester/outages.ts";
import { listTickets } from "../requester/tickets.ts";
import { CAPABILITIES } from "./capabilities.ts";

interface Need {
  probe(call: Call): Promise<unknown>;
  needs: string;
  /** The mode is of no use without it. */
  isEssential?: true;
}

const { knowledge, attachments } = CAPABILITIES;

export const REQUESTER_NEEDS: Record<string, Need> = {
  tickets: {
    probe: (call) => listTickets(call, {}, false),
    needs:
      "access to the Table API (where its ACL is on, the role snc_platform_rest_api_access), and to know who the account is",
    isEssential: true,
  },
  orders: {
    probe: async ({ lookups, metadata }) =>
      lookups.probeTable("sc_req_item", allOf(ownTickets("sc_req_item", (await metadata.me()).id))),
    needs: "a read ACL on one's own rows of sc_req_item",
  },
  report_form: {
    probe: (call) => report(call, { short_description: "A trial", dry_run: true }),
    needs:
      "SERVICENOW_REPORT_PRODUCER to name a form that this account can open, and that asks only for text and an urgency",
    isEssential: true,
  },
  catalog: { probe: (call) => searchCatalog(call, "laptop"), needs: "access to the Service Catalog API" },
  outages: { probe: (call) => knownOutages(call, ""), needs: "a read ACL on cmdb_ci_outage" },
  knowledge: { ...knowledge, probe: ({ lookups }) => knowledge.probe(lookups) },
  attachments: { ...attachments, probe: ({ lookups }) => attachments.probe(lookups) },
};
