import { once } from "../core/once.ts";

/** The tools and all below them load on first use, to keep start-up short. */
export const loadWork = once(() => import("./work.ts"));
