import type { Settings } from "../config/schema.ts";
import type { Surface } from "../config/settings.ts";
import { refusedByPolicy } from "./policy.ts";

/** What a tool can do. It decides the tool's hints, and the modes in which it exists. */
export type Effect = "read" | "note" | "add" | "change";

/** A setting without which a tool is not listed. */
export type Switch = "FOLLOW_UPS" | "TASK_WRITES" | "ALERTS";

export const servesRequester = ({ MODE }: Pick<Surface, "MODE">) => MODE === "requester";

/** The same settings for someone who only raises tickets. A mode that limits writes allows them none. */
export const forRequester = <T extends Pick<Surface, "MODE" | "READ_ONLY">>(settings: T): T => ({
  ...settings,
  MODE: "requester",
  READ_ONLY: settings.READ_ONLY || !["full", "requester"].includes(settings.MODE),
});

export const allowsEffect = ({ MODE, READ_ONLY }: Pick<Surface, "MODE" | "READ_ONLY">, effect: string) =>
  effect === "read" ||
  MODE === "full" ||
  (MODE === "requester" && !READ_ONLY) ||
  (MODE === "notes-only" && effect === "note");

export const listsTool = (surface: Surface, tool: { effect: Effect; needs?: Switch }) =>
  allowsEffect(surface, tool.effect) && (!tool.needs || Boolean(surface[tool.needs]));

export function assertToolAllowed(surface: Surface, { name, effect }: { name: string; effect: Effect }) {
  if (!allowsEffect(surface, effect))
    throw refusedByPolicy(
      `${name} is not available: this connection is ${surface.READ_ONLY ? "read-only" : surface.MODE}.`,
    );
}

/** For a command that runs an agent's tool without going through the tool list. */
export function assertServesAgents(surface: Surface, command: string) {
  if (servesRequester(surface))
    throw refusedByPolicy(`${command} is not available: this connection is a requester's.`);
}

export const mayAskApproval = ({ CONFIRM }: Pick<Settings, "CONFIRM">) => CONFIRM !== "none";
