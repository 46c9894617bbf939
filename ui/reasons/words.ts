// The reasons that come with values.
import type { SpecificCode } from "../../src/core/results.ts";
import { defineWords } from "../locale.ts";

/** As they are shown: `field` is the field's title, and `stored` is never blank. */
interface Values {
  field: string;
  text: string;
  stored: string;
  span: string;
}

export const reasonWords = defineWords<Record<SpecificCode, (values: Values) => string>>({
  en: {
    none_named: ({ text }) => `Nobody and nothing in use is called “${text}”.`,
    several_named: ({ text }) => `“${text}” fits more than one. Pick the right one.`,
    closed: () => "It is closed or cancelled. Its record is final, and nobody may look at it again.",
    resolves_others: () => "This would also resolve any open child incidents, and their callers are told.",
    open_tasks: ({ text }) =>
      `It has open tasks${text && ` (${text})`}. Resolving ends none; closing or cancelling ends them unfinished.`,
    changed: ({ field, stored }) => `${field}: someone has changed it to “${stored}”.`,
    not_stored: ({ field }) =>
      `${field}: ServiceNow did not save it. Your account may not be allowed to edit it, so sending it again will not help.`,
    stored_otherwise: ({ field, stored }) => `${field}: ServiceNow saved it differently, as “${stored}”.`,
    would_not_take: ({ field, stored }) =>
      `${field}: this will probably not take. ServiceNow usually makes it “${stored}”.`,
    required: ({ field }) => `${field}: ServiceNow asks for this too.`,
    not_member: ({ text, stored }) => `${text} is not in ${stored}. Pick a member of that group.`,
    may_still_arrive: ({ span }) =>
      `It is not there yet, but may still arrive. For about ${span}, sending again only checks; this page then checks by itself.`,
    part_closed: ({ text }) => `Your account cannot read ${text || "some of this"}.`,
    part_failed: ({ text }) =>
      `ServiceNow failed to give ${text || "some of this"} just now. Refresh to try again.`,
    one_sided: () =>
      "Only incidents of this connection's groups were compared, so the right group may be another.",
    outside_groups: ({ text }) => `This connection works only for these groups: ${text}.`,
    hourly_cap: () =>
      "This would pass the connection's limit of changes in an hour. Change fewer, or try later.",
    cannot_ask: () => "This needs your approval, which this app cannot ask for. Do it in ServiceNow.",
    desk_only: () => "Only the service desk can make that change here, so it was not made.",
    export_lacks_sla: () => "ServiceNow's own file has no SLA column, and is not sorted by SLA.",
    declined: () => "You did not approve it.",
    children_unchecked: () => "It may also reach child incidents, which could not be checked.",
    tasks_unchecked: () => "It may have open tasks, which could not be checked.",
    choice_unchecked: ({ field, text }) =>
      `${field}: “${text}” is not among the choices that are known, so ServiceNow may refuse it.`,
    groups_unchecked: () => "ServiceNow itself decided which groups are yours. That could not be checked.",
    assignee_cleared: ({ text, stored }) => `This unassigns ${text}, who is not known to be in ${stored}.`,
    other_approvers: ({ text }) => `Also asked to approve: ${text}.`,
    approval_now: ({ stored }) => `Its overall approval is now “${stored}”.`,
    owner_stays_open: ({ text, stored }) => `${text} stays open, because of ${stored}.`,
    owner_may_close: ({ text }) =>
      `With nothing else open under ${text}, ServiceNow usually closes that too, and tells the requester.`,
    owner_closed: ({ text, stored }) => `That closed ${text} too: it is “${stored}”.`,
    process_only: ({ field }) => `${field}: this can be changed only in ServiceNow itself.`,
    finished: () =>
      "It is finished, and nobody looks at it any more. If you still need help, raise a new ticket.",
    already_so: () => "It was already in that state.",
    not_reopened: () => "It stays marked as fixed. If the trouble is back, choose “It is not fixed”.",
    awaits_approval: () => "It still waits for approval, and closing it is not a decision.",
    open_under: ({ text }) => `Still open under it, and not closed by this: ${text}.`,
    no_ci: () => "It has no configuration item, so no changes were looked for.",
    seen_by_staff: () => "Staff will see this; it is not a message to the caller.",
    seen_by_caller: () => "The caller and the watch list will see this.",
    fields_seen_by_caller: () => "Staff will see this, and the caller may see the changed fields.",
    seen_by_approvers: () => "The requester and the other approvers will see this.",
    mailed_to: ({ text }) => `It is also mailed to ${text || "others on a work notes list"}.`,
  },
  "pt-BR": {
    none_named: ({ text }) => `Nada nem ninguém ativo se chama “${text}”.`,
    several_named: ({ text }) => `“${text}” corresponde a mais de um. Escolha o certo.`,
    closed: () => "Está fechado ou cancelado. O registro é definitivo, e talvez ninguém volte a vê-lo.",
    resolves_others: () =>
      "Isto também resolveria os incidentes filhos abertos, e seus solicitantes são avisados.",
    open_tasks: ({ text }) =>
      `Há tarefas abertas${text && ` (${text})`}. Resolver não as encerra; fechar ou cancelar as encerra incompletas.`,
    changed: ({ field, stored }) => `${field}: alguém alterou para “${stored}”.`,
    not_stored: ({ field }) =>
      `${field}: o ServiceNow não salvou. Sua conta pode não ter permissão, então enviar de novo não adianta.`,
    stored_otherwise: ({ field, stored }) => `${field}: o ServiceNow salvou de outro modo, como “${stored}”.`,
    would_not_take: ({ field, stored }) =>
      `${field}: provavelmente não será aceito. O ServiceNow costuma deixar “${stored}”.`,
    required: ({ field }) => `${field}: o ServiceNow pede isto também.`,
    not_member: ({ text, stored }) => `${text} não faz parte de ${stored}. Escolha um membro desse grupo.`,
    may_still_arrive: ({ span }) =>
      `Ainda não consta, mas pode chegar. Por cerca de ${span}, enviar de novo apenas confere; depois esta página confere sozinha.`,
    part_closed: ({ text }) => `Sua conta não pode ler ${text || "parte destes dados"}.`,
    part_failed: ({ text }) =>
      `O ServiceNow falhou agora ao fornecer ${text || "parte destes dados"}. Atualize para tentar de novo.`,
    one_sided: () =>
      "Só foram comparados incidentes dos grupos desta conexão, então o grupo certo pode ser outro.",
    outside_groups: ({ text }) => `Esta conexão atende apenas estes grupos: ${text}.`,
    hourly_cap: () =>
      "Isto passaria do limite de alterações por hora da conexão. Altere menos, ou tente mais tarde.",
    cannot_ask: () =>
      "Isto precisa da sua aprovação, que este aplicativo não consegue pedir. Faça no ServiceNow.",
    desk_only: () => "Aqui só a central de serviços pode fazer essa alteração, então ela não foi feita.",
    export_lacks_sla: () => "O arquivo do próprio ServiceNow não tem a coluna SLA, nem é ordenado por SLA.",
    declined: () => "Você não aprovou.",
    children_unchecked: () => "Pode chegar também a incidentes filhos, o que não foi possível conferir.",
    tasks_unchecked: () => "Pode haver tarefas abertas, o que não foi possível conferir.",
    choice_unchecked: ({ field, text }) =>
      `${field}: “${text}” não está entre as opções conhecidas, então o ServiceNow pode recusar.`,
    groups_unchecked: () =>
      "O próprio ServiceNow decidiu quais são os seus grupos. Não foi possível conferir.",
    assignee_cleared: ({ text, stored }) =>
      `Isto retira a atribuição de ${text}, que não consta como membro de ${stored}.`,
    other_approvers: ({ text }) => `A aprovação também foi pedida a: ${text}.`,
    approval_now: ({ stored }) => `A aprovação geral agora é “${stored}”.`,
    owner_stays_open: ({ text, stored }) => `${text} continua aberto, por causa de ${stored}.`,
    owner_may_close: ({ text }) =>
      `Sem mais nada aberto em ${text}, o ServiceNow costuma fechá-lo também, e avisa o solicitante.`,
    owner_closed: ({ text, stored }) => `Isso fechou também ${text}: está “${stored}”.`,
    process_only: ({ field }) => `${field}: isto só pode ser alterado no próprio ServiceNow.`,
    finished: () =>
      "Está encerrado, e ninguém mais o acompanha. Se ainda precisar de ajuda, abra um novo chamado.",
    already_so: () => "Já estava nesse estado.",
    not_reopened: () => "Continua marcado como resolvido. Se o problema voltou, escolha “Não foi resolvido”.",
    awaits_approval: () => "Ainda aguarda aprovação, e fechá-lo não é uma decisão.",
    open_under: ({ text }) => `Continuam abertos nele, e isto não os fecha: ${text}.`,
    no_ci: () => "Não há item de configuração, então nenhuma mudança foi procurada.",
    seen_by_staff: () => "A equipe verá isto; não é uma mensagem ao solicitante.",
    seen_by_caller: () => "O solicitante e a lista de observação verão isto.",
    fields_seen_by_caller: () => "A equipe verá isto, e o solicitante pode ver os campos alterados.",
    seen_by_approvers: () => "O solicitante e os outros aprovadores verão isto.",
    mailed_to: ({ text }) => `Também vai por e-mail para ${text || "outros em uma lista de anotações"}.`,
  },
});

/** The parts of a result that can be unreadable by themselves. */
export const partWords = defineWords<Record<string, string>>({
  en: {
    slas: "SLAs",
    journal: "the notes",
    related: "related records",
    tasks: "the tasks",
    attachments: "the attachments",
    history: "the history",
  },
  "pt-BR": {
    slas: "SLAs",
    journal: "as anotações",
    related: "registros relacionados",
    tasks: "as tarefas",
    attachments: "os anexos",
    history: "o histórico",
  },
});
