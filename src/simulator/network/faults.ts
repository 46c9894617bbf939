import type { LoggedRequest } from "../api/call.ts";

type Matcher = { method?: string; path?: string | RegExp } | ((request: LoggedRequest) => boolean);

export type Fault = {
  /** A string path matches any part of the pathname. */
  match?: Matcher;
  times?: number;
  /** Before: nothing is stored. After: the request takes effect, then its answer is spoiled. */
  when?: "before" | "after";
} & (
  | { kind: "status"; status: number; headers?: Record<string, string>; body?: string }
  | { kind: "reset" }
  | { kind: "hang" }
  | { kind: "stall-body" }
  | { kind: "delay"; ms: number }
  | { kind: "late-commit"; afterMs: number; answer?: "hang" | "reset" | number }
  | { kind: "hibernating" }
  | { kind: "login-page" }
  | { kind: "redirect"; location?: string }
  | { kind: "discarded" }
  | { kind: "transaction-cancelled" }
  | { kind: "truncated-json" }
  | { kind: "wrong-record" }
  | { kind: "oversized"; bytes: number }
);

function matches(matcher: Matcher, request: LoggedRequest): boolean {
  if (typeof matcher === "function") return matcher(request);
  const { method = request.method, path = "" } = matcher;
  const isOnPath = typeof path === "string" ? request.path.includes(path) : request.path.search(path) >= 0;
  return isOnPath && method.toUpperCase() === request.method;
}

/** Faults waiting to strike. A request meets at most one: the first that matches. */
export class FaultQueue {
  #waiting: { fault: Fault; remaining: number }[] = [];

  add(fault: Fault): void {
    this.#waiting.push({ fault, remaining: fault.times ?? 1 });
  }

  clear(): void {
    this.#waiting = [];
  }

  take(request: LoggedRequest): Fault | undefined {
    const due = this.#waiting.find(
      ({ fault, remaining }) => remaining > 0 && matches(fault.match ?? {}, request),
    );
    if (due) due.remaining--;
    return due?.fault;
  }
}
