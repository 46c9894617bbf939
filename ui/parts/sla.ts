// An SLA's standing at this moment, worked out from its breach time so that it counts down.
import type { Sla } from "../../src/core/results.ts";
import { now } from "../clock.ts";
import { instantOf, spanText } from "../format.ts";
import { commonWords } from "../words.ts";

const AT_RISK_SHARE = 0.75;

export interface Standing {
  tone: "breached" | "at-risk" | "on-track" | "idle";
  text: string;
  /** How much of its time has gone, from 0 to 1. */
  used: number;
}

/** For an SLA that is running. */
export function countdown(breachTime: string, started?: string): Standing {
  const left = instantOf(breachTime) - now();
  const span = spanText(left / 1000);
  if (left <= 0) return { tone: "breached", text: commonWords().breachedAgo(span), used: 1 };
  const used = started ? Math.max(0, 1 - left / (instantOf(breachTime) - instantOf(started))) : 1;
  return { tone: used > AT_RISK_SHARE ? "at-risk" : "on-track", text: commonWords().timeLeft(span), used };
}

export function standingOf({
  breached,
  stage,
  started,
  breach_time,
  seconds_left,
  seconds_taken,
}: Sla): Standing {
  const ending = seconds_taken === undefined ? stage : commonWords().took(stage, spanText(seconds_taken));
  const isRunning = seconds_left !== null;
  if (isRunning && (!breached || instantOf(breach_time) <= now())) return countdown(breach_time, started);
  return breached
    ? { tone: "breached", text: commonWords().breachedAnd(ending), used: 1 }
    : { tone: "idle", text: ending, used: 0 };
}
