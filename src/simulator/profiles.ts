import type { Choice } from "./schema/column.ts";
import { STORED_FORMAT } from "./time.ts";

export const PROFILE_NAMES = ["itil", "custom-pt-br", "locked-down"] as const;
export type ProfileName = (typeof PROFILE_NAMES)[number];

export const STATES = { new: "1", inProgress: "2", onHold: "3", resolved: "6", closed: "7", canceled: "8" };
export const AWAITING_CALLER = "1";
export const RETIRED_CLOSE_CODE = "Solved (Permanently)";

/** One text in English, then in Portuguese. */
export type Bilingual = readonly [string, string];

export interface Profile {
  name: ProfileName;
  /** The customised instance speaks Portuguese and has its own fields and choices. */
  isCustomised: boolean;
  isLockedDown: boolean;
  timeZone: string;
  dateFormat: string;
  numberPrefix: string;
  closeCodes: Choice[];
  /** The codes that the seeded history was resolved with. */
  usualCloseCodes: string[];
  /** Priorities by impact, then urgency. */
  priorityMatrix: string[];
  awaitingVendor: { state: string; hold_reason: string };
  unreadableFields: string[];
  /** The states that end a catalog task: complete, incomplete and skipped. */
  catalogTaskEnds: [string, string, string];
}

const STOCK_CLOSE_CODES = [
  "Duplicate",
  "Known error",
  "No resolution provided",
  "Resolved by caller",
  "Resolved by change",
  "Resolved by problem",
  "Resolved by request",
  "Solution provided",
  "Workaround provided",
  "User error",
];

const ITIL: Profile = {
  name: "itil",
  isCustomised: false,
  isLockedDown: false,
  timeZone: "America/Los_Angeles",
  dateFormat: STORED_FORMAT,
  numberPrefix: "INC",
  closeCodes: STOCK_CLOSE_CODES.map((code) => ({ value: code, label: code })),
  usualCloseCodes: ["Solution provided", "Workaround provided", "Resolved by change"],
  priorityMatrix: ["123", "234", "345"],
  awaitingVendor: { state: STATES.onHold, hold_reason: "4" },
  unreadableFields: [],
  catalogTaskEnds: ["3", "4", "7"],
};

export const PROFILES: Record<ProfileName, Profile> = {
  itil: ITIL,
  "custom-pt-br": {
    ...ITIL,
    name: "custom-pt-br",
    isCustomised: true,
    timeZone: "America/Sao_Paulo",
    dateFormat: "dd/MM/yyyy HH:mm:ss",
    numberPrefix: "CHM",
    closeCodes: [
      { value: "sol_definitiva", label: "Solução definitiva" },
      { value: "sol_contorno", label: "Solução de contorno" },
      { value: "orientacao", label: "Orientação ao usuário" },
      { value: "duplicado", label: "Chamado duplicado" },
      { value: "nao_reproduzido", label: "Não reproduzido" },
      { value: "sem_retorno", label: "Sem retorno do solicitante" },
    ],
    usualCloseCodes: ["sol_definitiva", "sol_contorno", "orientacao"],
    priorityMatrix: ["112", "234", "455"],
    awaitingVendor: { state: "-5", hold_reason: "" },
    catalogTaskEnds: ["30", "40", "7"],
  },
  "locked-down": {
    ...ITIL,
    name: "locked-down",
    isLockedDown: true,
    timeZone: "Europe/London",
    dateFormat: "MM/dd/yyyy hh:mm:ss a",
    unreadableFields: ["business_impact", "u_external_reference", "cause"],
  },
};

export function translate(profile: Profile, text: Bilingual): string {
  return text[profile.isCustomised ? 1 : 0];
}

export function derivePriority(profile: Profile, impact = "3", urgency = "3"): string | undefined {
  return profile.priorityMatrix[Number(impact) - 1]?.[Number(urgency) - 1];
}

export function isActiveState(state: string | undefined): boolean {
  return state !== STATES.closed && state !== STATES.canceled;
}

export function isSolvedState(state: string | undefined): boolean {
  return state === STATES.resolved || state === STATES.closed;
}
