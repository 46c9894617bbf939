import { recordAudit } from "../database/audit.ts";
import { insertRow } from "../database/insert.ts";
import { type Bilingual, STATES, translate } from "../profiles.ts";
import { DAY, HOUR, localMidnight, MINUTE, toStored } from "../time.ts";
import { COLLEAGUE, DEFAULT_USER } from "./company.ts";
import type { Note, Stage, Story } from "./story.ts";

const AGE = 95 * MINUTE;

const NOTES: Note[] = [
  [
    88 * MINUTE,
    "work_notes",
    DEFAULT_USER,
    [
      "Twenty calls in ten minutes. Raising to P1 and passing to the network team.",
      "Vinte ligações em dez minutos. Elevando para P1 e repassando para Redes.",
    ],
  ],
  [
    80 * MINUTE,
    "comments",
    COLLEAGUE,
    [
      "We know that remote access is down and are working on it. Offices are not affected.",
      "Sabemos que o acesso remoto está fora e estamos atuando. Os escritórios não foram afetados.",
    ],
  ],
  [
    55 * MINUTE,
    "work_notes",
    COLLEAGUE,
    [
      "Handshakes fail on vpn-gw-01 since the firmware upgrade.\n\nInternal only: the pre-check was skipped, so the intermediate certificate was never loaded.",
      "O handshake falha no vpn-gw-01 desde a atualização de firmware.\n\nSomente interno: a verificação prévia foi pulada e o certificado intermediário não foi carregado.",
    ],
  ],
  [
    25 * MINUTE,
    "work_notes",
    "diego.ramos",
    [
      "Rollback image is staged. Waiting for emergency change approval.",
      "Imagem de reversão preparada. Aguardando aprovação da mudança emergencial.",
    ],
  ],
  [
    15 * MINUTE,
    "comments",
    COLLEAGUE,
    [
      "We have found the cause and are preparing a fix. Next update in 30 minutes.",
      "Encontramos a causa e estamos preparando a correção. Próxima atualização em 30 minutos.",
    ],
  ],
];

const CHILDREN: [caller: string, title: Bilingual][] = [
  ["elena.petrova", ["Cannot connect to the VPN from home", "Não consigo conectar à VPN de casa"]],
  ["marcus.bell", ["VPN says secure gateway unreachable", "VPN informa gateway inacessível"]],
  ["joana.prado", ["Remote access fails after sign-in", "Acesso remoto falha após o login"]],
  ["kenji.mori", ["VPN dropped and will not reconnect", "VPN caiu e não reconecta"]],
  ["ravi.menon", ["No VPN at a customer site", "Sem VPN no cliente"]],
];

/** The change that caused the outage, and two that a search for it should not confuse it with. */
function addChanges({ instance, company, now }: Stage): string {
  const add = (item: "vpn-gw-01" | "orders-db-01", end: number, title: Bilingual) => {
    const [started, ended] = [toStored(end - HOUR), toStored(end)];
    return insertRow(instance, "change_request", {
      ...company.item(item),
      short_description: translate(instance.profile, title),
      state: "3",
      active: "false",
      close_code: "successful",
      assignment_group: company.group(item === "vpn-gw-01" ? "network" : "database"),
      assigned_to: company.user(item === "vpn-gw-01" ? "diego.ramos" : "wei.zhang"),
      opened_at: toStored(end - 5 * DAY),
      start_date: started,
      work_start: started,
      end_date: ended,
      work_end: ended,
      closed_at: ended,
      sys_updated_on: ended,
    });
  };
  // In the small hours "today" wins over "before the outage".
  const endedToday = Math.max(localMidnight(now, instance.profile.timeZone), now - AGE - 10 * MINUTE);
  add("vpn-gw-01", now - 40 * DAY, ["Widen the VPN address pool", "Ampliar a faixa de endereços da VPN"]);
  add("orders-db-01", endedToday, [
    "Apply the quarterly database patch",
    "Aplicar o patch trimestral do banco",
  ]);
  return (
    add("vpn-gw-01", endedToday, ["Upgrade VPN gateway firmware", "Atualizar o firmware do gateway de VPN"])
      .sys_id ?? ""
  );
}

function addAuditHistory({ instance, company, now }: Stage, outage: string): void {
  const history: [
    minutesAgo: number,
    update: string,
    userName: string,
    field: string,
    from: string,
    to: string,
  ][] = [
    [88, "1", DEFAULT_USER, "impact", "2", "1"],
    [88, "1", DEFAULT_USER, "urgency", "2", "1"],
    [88, "1", DEFAULT_USER, "priority", "3", "1"],
    [88, "1", DEFAULT_USER, "assignment_group", company.group("serviceDesk"), company.group("network")],
    [80, "2", COLLEAGUE, "assigned_to", "", company.user(COLLEAGUE)],
    [80, "2", COLLEAGUE, "state", STATES.new, STATES.inProgress],
    [55, "3", COLLEAGUE, "cmdb_ci", "", company.item("vpn-gw-01").cmdb_ci],
  ];
  for (const [minutesAgo, update, userName, field, from, to] of history) {
    recordAudit(instance, outage, {
      update,
      userName,
      field,
      from,
      to,
      time: toStored(now - minutesAgo * MINUTE),
    });
  }
}

/** A VPN outage in progress, with the records around it. */
export function stageOutage(stage: Stage) {
  const { instance, company, now } = stage;
  const { profile, random } = instance;
  const outage = random.sysId();
  const outageChange = addChanges(stage);
  const problem =
    insertRow(instance, "problem", {
      ...company.item("vpn-gw-01"),
      short_description: translate(profile, [
        "VPN gateway loses its certificate chain on upgrade",
        "Gateway de VPN perde a cadeia de certificados ao atualizar",
      ]),
      state: "103",
      impact: "2",
      urgency: "1",
      priority: "2",
      assignment_group: company.group("network"),
      opened_at: toStored(now - 50 * MINUTE),
    }).sys_id ?? "";
  addAuditHistory(stage, outage);

  const vpn = { category: "network", subcategory: "vpn" };
  const parent: Story = {
    age: AGE,
    priority: 1,
    title: ["VPN down for all remote staff", "VPN fora do ar para todos os usuários remotos"],
    description: [
      "Nobody outside the offices can connect to the VPN. The client reports that the secure gateway is unreachable.",
      "Ninguém fora dos escritórios consegue conectar à VPN. O cliente informa que o gateway está inacessível.",
    ],
    caller: "sofia.lindgren",
    group: "network",
    assignee: COLLEAGUE,
    item: "vpn-gw-01",
    notes: NOTES,
    fields: {
      ...vpn,
      sys_id: outage,
      contact_type: "phone",
      caused_by: outageChange,
      child_incidents: String(CHILDREN.length),
      reassignment_count: "1",
      u_external_reference: "MON-48213",
      business_impact: translate(profile, [
        "About 240 remote staff cannot work.",
        "Cerca de 240 pessoas remotas estão paradas.",
      ]),
      ...(!profile.isCustomised && { problem_id: problem }),
    },
  };
  const children = CHILDREN.map(
    ([caller, title], position): Story => ({
      age: AGE - (position + 1) * 9 * MINUTE,
      priority: 3,
      title,
      description: [
        "It worked yesterday. I have restarted my laptop and my router.",
        "Ontem funcionava. Já reiniciei o notebook e o roteador.",
      ],
      caller,
      group: "network",
      item: "vpn-gw-01",
      notes: NOTES.slice(-2),
      fields: { ...vpn, sys_id: random.sysId(), parent_incident: outage, state: STATES.inProgress },
    }),
  );
  const outageChildren = children.map((child) => child.fields?.sys_id ?? "");
  const outageCi = company.item("vpn-gw-01").cmdb_ci;
  return {
    stories: [parent, ...children],
    landmarks: { outage, outageChildren, outageCi, outageChange, problem },
  };
}
