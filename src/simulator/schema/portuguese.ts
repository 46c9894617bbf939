import { type Column, choiceList } from "./column.ts";

const LABELS: Record<string, string> = {
  active: "Ativo",
  assigned_to: "Atribuído a",
  assignment_group: "Grupo de atribuição",
  business_impact: "Impacto nos negócios",
  business_service: "Serviço",
  caller_id: "Solicitante",
  category: "Categoria",
  caused_by: "Causado pela mudança",
  child_incidents: "Incidentes secundários",
  close_code: "Código de resolução",
  close_notes: "Anotações de resolução",
  closed_at: "Encerrado em",
  closed_by: "Encerrado por",
  cmdb_ci: "Item de configuração",
  comments: "Comentários adicionais",
  comments_and_work_notes: "Comentários e anotações de trabalho",
  company: "Empresa",
  contact_type: "Canal",
  description: "Descrição",
  due_date: "Prazo",
  hold_reason: "Motivo da espera",
  impact: "Impacto",
  incident_state: "Estado do incidente",
  location: "Local",
  name: "Nome",
  number: "Número",
  opened_at: "Aberto em",
  opened_by: "Aberto por",
  parent_incident: "Incidente primário",
  priority: "Prioridade",
  reassignment_count: "Contagem de reatribuições",
  reopen_count: "Contagem de reaberturas",
  resolved_at: "Resolvido em",
  resolved_by: "Resolvido por",
  rfc: "Requisição de mudança",
  severity: "Gravidade",
  short_description: "Descrição resumida",
  state: "Estado",
  subcategory: "Subcategoria",
  sys_created_on: "Criado em",
  sys_updated_on: "Atualizado em",
  u_external_reference: "Referência externa",
  urgency: "Urgência",
  watch_list: "Lista de observação",
  work_notes: "Anotações de trabalho",
};

const INCIDENT_STATES =
  "1=Novo, -2=Em triagem, 2=Em andamento, 3=Em espera, -5=Aguardando fornecedor, 12=Em homologação, 6=Resolvido, 7=Encerrado, 8=Cancelado";

const TASK_STATES =
  "-5=Pendente, 1=Aberto, 2=Trabalho em andamento, 3=Encerrado totalmente, 4=Encerrado incompleto, 7=Encerrado ignorado";

/** Keyed by `table.column`, or by the column alone where every table shares the list. */
const CHOICES: Record<string, string> = {
  "incident.state": INCIDENT_STATES,
  "task.state": INCIDENT_STATES,
  "problem.state": "101=Novo, 103=Análise de causa raiz, 106=Resolvido, 107=Encerrado",
  "change_request.state": "-5=Nova, -2=Agendada, -1=Implementar, 0=Revisão, 3=Encerrada, 4=Cancelada",
  "incident_task.state": TASK_STATES,
  "sc_request.state": TASK_STATES,
  "sc_req_item.state": TASK_STATES,
  // Customised: 3 is an open state here, and the closed ones have values of their own.
  "sc_task.state":
    "-5=Pendente, 1=Aberto, 2=Trabalho em andamento, 3=Aguardando usuário, 30=Concluído, 40=Não atendido, 7=Encerrado ignorado",
  "sysapproval_approver.state":
    "requested=Solicitado, approved=Aprovado, rejected=Rejeitado, not_required=Não é mais necessário",
  approval: "not requested=Ainda não solicitado, requested=Solicitado, approved=Aprovado, rejected=Rejeitado",
  "sc_req_item.stage":
    "waiting_for_approval=Aguardando aprovação, fulfillment=Atendimento, complete=Concluído",
  "cmdb_ci_outage.type":
    "outage=Indisponibilidade, degradation=Degradação, planned=Indisponibilidade planejada",
  incident_state: INCIDENT_STATES,
  hold_reason: "1=Aguardando solicitante, 5=Aguardando mudança, 3=Aguardando problema",
  impact: "1=1 - Alto, 2=2 - Médio, 3=3 - Baixo",
  urgency: "1=1 - Alta, 2=2 - Média, 3=3 - Baixa",
  severity: "1=1 - Alta, 2=2 - Média, 3=3 - Baixa",
  priority: "1=1 - Crítica, 2=2 - Alta, 3=3 - Moderada, 4=4 - Baixa, 5=5 - Planejada",
  "incident.category":
    "inquiry=Dúvida / Ajuda, software=Software, hardware=Hardware, network=Rede, database=Banco de dados, password_reset=Redefinição de senha",
  contact_type:
    "chat=Chat, email=E-mail, phone=Telefone, self-service=Autoatendimento, virtual_agent=Agente virtual, walk-in=Presencial",
  stage: "in_progress=Em andamento, paused=Pausado, completed=Concluído, cancelled=Cancelado",
  target: "response=Resposta, resolution=Resolução",
  workflow_state: "draft=Rascunho, published=Publicado, retired=Desativado",
};

export function inPortuguese(table: string, column: Column): Column {
  const list = CHOICES[`${table}.${column.name}`] ?? CHOICES[column.name];
  return {
    ...column,
    label: LABELS[column.name] ?? column.label,
    choices: list ? choiceList(list) : column.choices,
  };
}
