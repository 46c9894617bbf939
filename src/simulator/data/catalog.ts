// What the Service Catalog API offers. The ids are fixed, so that a setting can name the record producer.
import type { Bilingual } from "../profiles.ts";

interface Variable {
  name: string;
  /** 2 is multi-line text, and 5 a select box. */
  type: number;
  label: Bilingual;
}

export interface CatalogItem {
  sys_id: string;
  type: "catalog_item" | "record_producer";
  name: Bilingual;
  summary: Bilingual;
  /** All are mandatory. */
  variables: Variable[];
}

export const REPORT_PRODUCER = "ca7a1090000000000000000000000001";
const REASON: Variable = { name: "reason", type: 2, label: ["Why is it needed?", "Por que é necessário?"] };

export const CATALOG: CatalogItem[] = [
  {
    sys_id: REPORT_PRODUCER,
    type: "record_producer",
    name: ["Report a problem", "Relatar um problema"],
    summary: ["Tell the service desk what does not work", "Diga à central o que não funciona"],
    variables: [
      { name: "urgency", type: 5, label: ["Urgency", "Urgência"] },
      { name: "comments", type: 2, label: ["What is wrong?", "O que aconteceu?"] },
    ],
  },
  {
    sys_id: "ca7a1090000000000000000000000002",
    type: "catalog_item",
    name: ["Standard laptop", "Notebook padrão"],
    summary: ["A new or replacement device", "Um equipamento novo ou de reposição"],
    variables: [{ name: "model", type: 5, label: ["Which model?", "Qual modelo?"] }],
  },
  {
    sys_id: "ca7a1090000000000000000000000003",
    type: "catalog_item",
    name: ["Mobile phone", "Celular"],
    summary: ["A company device with a data plan", "Um equipamento da empresa com plano de dados"],
    variables: [REASON],
  },
  {
    sys_id: "ca7a1090000000000000000000000004",
    type: "catalog_item",
    name: ["Design software licence", "Licença de software de design"],
    summary: ["Needs a manager's approval", "Exige aprovação do gestor"],
    variables: [REASON],
  },
];
