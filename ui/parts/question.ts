// Says which incidents a screen is about.
import type { Selected } from "../../src/core/results.ts";
import type { Answer } from "../bridge.ts";
import { capitalised, windowText } from "../format.ts";
import { defineWords } from "../locale.ts";

const words = defineWords({
  en: {
    or: " or ",
    period: "Period",
    scope: "Limited by policy to",
    filters: {
      state: "State",
      priority: "Priority",
      assigned_to: "Assigned to",
      caller: "Caller",
      group: "Group",
      was_with: "Was with",
      touched_by: "Touched by",
      kind: "Kind",
      requested_for: "Requested for",
      ci: "Configuration item",
      parent: "Parent",
      category: "Category",
      problem: "Problem",
      waiting_on: "Waiting on",
      text: "Text",
      sla: "SLA",
      sla_within: "SLA due within",
      query: "Filter",
    },
    keywords: {
      open: "open",
      closed: "closed",
      approval: "waiting for my approval",
      me: "me",
      mine: "my groups",
      nobody: "nobody",
      us: "us",
      caller: "the caller",
      breached: "breached",
      running: "running",
      overdue: "breached and not ended",
    },
  },
  "pt-BR": {
    or: " ou ",
    period: "Período",
    scope: "Limitado pela política a",
    filters: {
      state: "Estado",
      priority: "Prioridade",
      assigned_to: "Atribuído a",
      caller: "Solicitante",
      group: "Grupo",
      was_with: "Passou por",
      touched_by: "Tratado por",
      kind: "Tipo",
      requested_for: "Solicitado para",
      ci: "Item de configuração",
      parent: "Incidente pai",
      category: "Categoria",
      problem: "Problema",
      waiting_on: "Aguardando",
      text: "Texto",
      sla: "SLA",
      sla_within: "SLA vence em até",
      query: "Filtro",
    },
    keywords: {
      open: "aberto",
      closed: "fechado",
      approval: "aguardando minha aprovação",
      me: "mim",
      mine: "meus grupos",
      nobody: "ninguém",
      us: "a equipe",
      caller: "o solicitante",
      breached: "violado",
      running: "em andamento",
      overdue: "violado e não encerrado",
    },
  },
});

const FREE_TEXT = ["text", "query"];

export function filtersText({ given, meta }: Answer<unknown>): string[] {
  const { filters, keywords, or, scope } = words();
  const named = Object.entries(filters).flatMap(([name, title]) => {
    const choices = meta.fields[name]?.choices ?? {};
    const labels = new Map(FREE_TEXT.includes(name) ? [] : Object.entries({ ...choices, ...keywords }));
    const values = [given[name] ?? []].flat().map(String).filter(Boolean);
    const text = values.map((value) => labels.get(value.toLowerCase()) ?? value).join(or);
    return text ? [`${title}: ${text}`] : [];
  });
  return meta.scope ? [...named, `${scope} ${meta.scope.join(", ")}`] : named;
}

/** Empty where the question has no period. */
export function periodText({
  value: { window, time_zone },
  given,
}: Answer<Pick<Selected, "window" | "time_zone">>): string {
  if (window) return capitalised(windowText(window, time_zone));
  const asked = [given.period, given.since, given.until].filter(Boolean);
  return asked.length > 0 ? `${words().period}: ${asked.join(" – ")}` : "";
}

export const questionText = (answer: Answer<Pick<Selected, "window" | "time_zone">>) =>
  [...filtersText(answer), periodText(answer)].filter(Boolean).join(" · ");
