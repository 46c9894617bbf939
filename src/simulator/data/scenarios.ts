import type { Bilingual } from "../profiles.ts";
import type { GroupKey, ItemName } from "./company.ts";

/** A kind of everyday incident. `{site}` stands for one of the company's sites. */
export interface Scenario {
  group: GroupKey;
  category: string;
  subcategory?: string;
  item?: ItemName;
  /** The highest priority that it is ever given. */
  worstPriority: number;
  titles: Bilingual[];
  description: Bilingual;
  finding: Bilingual;
  fix: Bilingual;
}

export const INFRASTRUCTURE_SCENARIOS: Scenario[] = [
  {
    group: "network",
    category: "network",
    subcategory: "wireless",
    item: "wlan-ctl-01",
    worstPriority: 2,
    titles: [
      ["Wi-Fi keeps dropping in the {site} warehouse", "Wi-Fi caindo no armazém de {site}"],
      ["Scanners lose signal at the {site} loading dock", "Coletores perdem sinal na doca de {site}"],
    ],
    description: [
      "Handheld scanners disconnect every few minutes near the loading bays. Pickers are writing pallet numbers on paper.",
      "Os coletores desconectam a cada poucos minutos perto das docas. A equipe está anotando os paletes no papel.",
    ],
    finding: [
      "Two access points share channel 6 and retries are above 40%.",
      "Dois pontos de acesso dividem o canal 6 e as retransmissões passam de 40%.",
    ],
    fix: [
      "Moved the access points to separate channels and lowered transmit power.",
      "Pontos de acesso movidos para canais distintos, com potência reduzida.",
    ],
  },
  {
    group: "network",
    category: "network",
    subcategory: "vpn",
    item: "vpn-gw-01",
    worstPriority: 3,
    titles: [
      ["VPN client asks for a certificate", "Cliente VPN pede um certificado"],
      ["VPN is slow from the {site} guest network", "VPN lenta na rede de visitantes de {site}"],
    ],
    description: [
      "Since my laptop was reinstalled, the client takes minutes to connect and shows a certificate prompt.",
      "Desde que o notebook foi reinstalado, o cliente leva minutos para conectar e pede um certificado.",
    ],
    finding: [
      "The laptop still has last year's connection profile.",
      "O notebook ainda usa o perfil de conexão do ano passado.",
    ],
    fix: [
      "Pushed the current profile and enrolled the device again.",
      "Perfil atual aplicado e dispositivo registrado novamente.",
    ],
  },
  {
    group: "network",
    category: "network",
    subcategory: "dns",
    item: "core-sw-02",
    worstPriority: 1,
    titles: [
      ["Intranet names do not resolve in {site}", "Nomes da intranet não resolvem em {site}"],
      ["{site} office cannot reach internal sites", "Escritório de {site} sem acesso aos sites internos"],
    ],
    description: [
      "Public sites load, but every internal address gives a server not found page. The whole floor is affected.",
      "Sites externos abrem, mas todo endereço interno dá servidor não encontrado. O andar inteiro foi afetado.",
    ],
    finding: [
      "DHCP is handing out a resolver that was switched off last month.",
      "O DHCP está entregando um DNS desligado no mês passado.",
    ],
    fix: [
      "Corrected the DNS option in the DHCP scope and renewed the leases.",
      "Opção de DNS corrigida no escopo DHCP e concessões renovadas.",
    ],
  },
  {
    group: "networkSecurity",
    category: "network",
    item: "fw-edge-01",
    worstPriority: 2,
    titles: [
      ["Carrier portal blocked from {site}", "Portal da transportadora bloqueado em {site}"],
      ["Customs upload rejected by the firewall", "Envio à alfândega barrado pelo firewall"],
    ],
    description: [
      "The partner site shows a blocked by policy page. We need it to book tomorrow's collections.",
      "O site do parceiro mostra bloqueado por política. Precisamos dele para agendar as coletas de amanhã.",
    ],
    finding: [
      "The partner moved to a new address range that is not on the allow list.",
      "O parceiro mudou para uma faixa de endereços fora da lista de liberação.",
    ],
    fix: [
      "Added the partner's new range after confirming it with them.",
      "Nova faixa liberada após confirmação com o parceiro.",
    ],
  },
  {
    group: "networkSecurity",
    category: "inquiry",
    subcategory: "email",
    worstPriority: 3,
    titles: [
      ["Suspicious invoice email reported in {site}", "E-mail de fatura suspeito em {site}"],
      ["Clicked a link in a fake delivery notice", "Cliquei no link de um aviso de entrega falso"],
    ],
    description: [
      "The message asked me to sign in to see a document. I closed the page without typing anything.",
      "A mensagem pedia login para ver um documento. Fechei a página sem digitar nada.",
    ],
    finding: [
      "Eleven mailboxes got the same message. No unusual sign-ins so far.",
      "Onze caixas receberam a mesma mensagem. Nenhum acesso incomum até agora.",
    ],
    fix: [
      "Removed the message from all mailboxes and blocked the sender's domain.",
      "Mensagem removida de todas as caixas e domínio do remetente bloqueado.",
    ],
  },
  {
    group: "database",
    category: "database",
    subcategory: "oracle",
    item: "orders-db-01",
    worstPriority: 2,
    titles: [
      ["Shipment report for {site} times out", "Relatório de embarques de {site} expira"],
      ["Order search takes over a minute", "Busca de pedidos leva mais de um minuto"],
    ],
    description: [
      "It used to come back in seconds. Now it spins until the browser gives up.",
      "Antes respondia em segundos. Agora fica carregando até o navegador desistir.",
    ],
    finding: [
      "The plan changed to a full scan after the weekend load.",
      "O plano mudou para varredura completa após a carga do fim de semana.",
    ],
    fix: [
      "Gathered fresh statistics and pinned the earlier plan.",
      "Estatísticas recoletadas e plano anterior fixado.",
    ],
  },
  {
    group: "database",
    category: "database",
    subcategory: "disk",
    item: "orders-db-01",
    worstPriority: 1,
    titles: [
      ["Nightly database backup failed", "Backup noturno do banco falhou"],
      ["Archive volume almost full on orders-db-01", "Volume de arquivamento quase cheio no orders-db-01"],
    ],
    description: [
      "Monitoring reports the archive volume at 96% and the last backup job ended with an error.",
      "O monitoramento aponta 96% de uso no volume de arquivamento e o último backup terminou com erro.",
    ],
    finding: [
      "Old archive logs have not been purged since the retention job stopped.",
      "Os logs antigos não são expurgados desde que a rotina de retenção parou.",
    ],
    fix: [
      "Restarted the retention job, freed 310 GB and reran the backup.",
      "Rotina de retenção reiniciada, 310 GB liberados e backup refeito.",
    ],
  },
];
