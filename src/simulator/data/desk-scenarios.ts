import type { Scenario } from "./scenarios.ts";

export const DESK_SCENARIOS: Scenario[] = [
  {
    group: "serviceDesk",
    category: "password_reset",
    worstPriority: 3,
    titles: [
      ["Account locked after a password change", "Conta bloqueada após troca de senha"],
      ["Cannot sign in at the {site} front desk", "Não consigo entrar na recepção de {site}"],
    ],
    description: [
      "I changed my password yesterday and now get locked out within minutes of each unlock.",
      "Troquei a senha ontem e a conta bloqueia minutos depois de cada desbloqueio.",
    ],
    finding: [
      "The failed attempts come from a phone that still has the old password.",
      "As tentativas vêm de um celular que ainda tem a senha antiga.",
    ],
    fix: ["Reset the password and updated it on the phone.", "Senha redefinida e atualizada no celular."],
  },
  {
    group: "serviceDesk",
    category: "inquiry",
    item: "files-01",
    worstPriority: 4,
    titles: [
      ["No access to the {site} shared drive", "Sem acesso à pasta compartilhada de {site}"],
      ["Team folder vanished from my laptop", "Pasta da equipe sumiu do meu notebook"],
    ],
    description: [
      "I get access denied on the team folder since I changed roles. My colleagues can open it.",
      "Recebo acesso negado na pasta da equipe desde que mudei de função. Meus colegas conseguem abrir.",
    ],
    finding: [
      "The role change removed the old group and did not add the new one.",
      "A mudança de função removeu o grupo antigo e não incluiu o novo.",
    ],
    fix: [
      "Added the right group with the folder owner's approval.",
      "Grupo correto incluído com aprovação do dono da pasta.",
    ],
  },
  {
    group: "serviceDesk",
    category: "software",
    worstPriority: 4,
    titles: [
      ["Authenticator codes rejected on new phone", "Códigos do autenticador recusados no celular novo"],
      ["No sign-in prompt on my replacement phone", "Celular substituto não recebe aprovação de login"],
    ],
    description: [
      "My old phone was handed in and the new one does not get the approval prompt.",
      "Devolvi o celular antigo e o novo não recebe o pedido de aprovação.",
    ],
    finding: [
      "Identity confirmed by calling back. The old device is still registered.",
      "Identidade confirmada por telefone. O aparelho antigo continua registrado.",
    ],
    fix: [
      "Removed the old device and walked the caller through enrolment.",
      "Aparelho antigo removido e novo registro feito com o solicitante.",
    ],
  },
  {
    group: "workplace",
    category: "hardware",
    item: "print-srv-01",
    worstPriority: 2,
    titles: [
      ["Label printer in {site} prints blank labels", "Impressora de etiquetas de {site} imprime em branco"],
      ["Print jobs stuck in the queue in {site}", "Trabalhos presos na fila de impressão de {site}"],
    ],
    description: [
      "Nothing usable has come out since this morning. Turning it off and on did not help.",
      "Nada sai direito desde cedo. Desligar e ligar não resolveu.",
    ],
    finding: [
      "A driver update reset the media type.",
      "Uma atualização de driver redefiniu o tipo de mídia.",
    ],
    fix: [
      "Restored the media settings and cleared the queue.",
      "Configurações de mídia restauradas e fila limpa.",
    ],
  },
  {
    group: "workplace",
    category: "hardware",
    subcategory: "monitor",
    worstPriority: 4,
    titles: [
      ["Second monitor flickers when docked", "Segundo monitor pisca na base"],
      ["Meeting room screen in {site} shows no signal", "Tela da sala de reunião de {site} sem sinal"],
    ],
    description: [
      "The picture goes black for a second or two at a time. Another cable made no difference.",
      "A imagem apaga por um ou dois segundos. Trocar o cabo não fez diferença.",
    ],
    finding: [
      "The dock's firmware is three versions behind.",
      "O firmware da base está três versões atrasado.",
    ],
    fix: [
      "Updated the dock's firmware. Stable for an hour of testing.",
      "Firmware da base atualizado. Estável em uma hora de teste.",
    ],
  },
  {
    group: "applications",
    category: "software",
    subcategory: "email",
    item: "mail-relay-01",
    worstPriority: 2,
    titles: [
      [
        "Delivery confirmations reach customers late",
        "Confirmações de entrega chegam atrasadas aos clientes",
      ],
      ["Outgoing email from {site} is delayed", "E-mails enviados de {site} estão atrasando"],
    ],
    description: [
      "Customers say our messages arrive two to three hours after we send them.",
      "Os clientes dizem que as mensagens chegam de duas a três horas após o envio.",
    ],
    finding: [
      "About 4,000 bounces from one mailing are clogging the relay.",
      "Cerca de 4.000 devoluções de uma mala direta congestionam o relay.",
    ],
    fix: [
      "Cleared the bounces and moved bulk mail to its own queue.",
      "Devoluções removidas e mala direta movida para fila própria.",
    ],
  },
  {
    group: "applications",
    category: "software",
    subcategory: "internal application",
    item: "orders-app-03",
    worstPriority: 1,
    titles: [
      ["Orders from {site} stuck in pending", "Pedidos de {site} parados como pendentes"],
      ["Invoice export stops halfway", "Exportação de faturas para no meio"],
    ],
    description: [
      "The batch starts, handles a few records and stops with no message. Billing is waiting on it.",
      "O lote começa, processa alguns registros e para sem mensagem. O faturamento depende dele.",
    ],
    finding: [
      "One record with an empty postcode stops the whole batch.",
      "Um registro sem CEP interrompe o lote inteiro.",
    ],
    fix: [
      "Corrected the record and reran the batch. A validation fix is in the next release.",
      "Registro corrigido e lote reprocessado. A validação entra na próxima versão.",
    ],
  },
];
