export { listen } from "./listen.ts";
export { PROFILE_NAMES } from "./profiles.ts";
export { createSimulator, type Simulator } from "./simulator.ts";
export type { Row } from "./table.ts";
