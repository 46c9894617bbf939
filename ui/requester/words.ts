import { defineWords } from "../locale.ts";

export const ticketWords = defineWords({
  en: {
    title: "Your tickets",
    none: "You have no such tickets.",
    some: (shown: number, total: number) => `These are the ${shown} of ${total} that changed last.`,
    finished: "It is finished.",
    fixed: "It is marked as fixed. You can still reopen it.",
    caller: "The service desk is waiting for the caller's answer.",
    approval: (names?: string) => `It is waiting for approval${names ? ` by ${names}` : ""}.`,
    holders: (names: string) => `It is with ${names}.`,
    untaken: "Nobody has taken it yet.",
    fix: "What was done:",
  },
  "pt-BR": {
    title: "Seus chamados",
    none: "Você não tem chamados assim.",
    some: (shown, total) => `Estes são os ${shown} de ${total} alterados por último.`,
    finished: "Está encerrado.",
    fixed: "Está marcado como resolvido. Você ainda pode reabri-lo.",
    caller: "A central de serviços aguarda a resposta do solicitante.",
    approval: (names) => `Aguarda aprovação${names ? ` de ${names}` : ""}.`,
    holders: (names) => `Está com ${names}.`,
    untaken: "Ninguém assumiu ainda.",
    fix: "O que foi feito:",
  },
});
