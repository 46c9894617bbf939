import type { CallToolResult, InputRequiredResult } from "@modelcontextprotocol/server";
import { Failure, orFailure } from "../core/failure.ts";
import { reasonsOf } from "../core/reasons.ts";
import type { Call } from "../features/call.ts";
import { NO_ROLE } from "../instance/role.ts";
import { errorResult, toolResult } from "../output/messages.ts";
import { Output } from "../output/output.ts";
import { assertToolAllowed } from "../policy/tools.ts";
import { readArguments } from "../tools/arguments.ts";

import { runAssuming } from "../tools/run-assuming.ts";
import type { Tool } from "../tools/tool.ts";
import type { Requester } from "../writes/context.ts";
import { ApprovalNeeded } from "./approvals.ts";
import type { Backend } from "./backend.ts";
import { callFor } from "./requester.ts";
import { concernsViews, failureMeta, viewMeta } from "./view-meta.ts";

function asFailure(error: unknown, backend: Backend, call: Call | undefined): Failure {
  if (error instanceof Failure) return error;
  // A message may quote incident content, so only the kind of error and its place are logged.
  const { name, stack = "" } = error instanceof Error ? error : new Error();
  backend.log("error", "fault", {
    name,
    at: stack
      .split("\n")
      .find((line) => /^ {4}at .*:\d+:\d+\)?$/.test(line))
      ?.trim(),
  });
  return call?.writer.status.mayHaveChanged
    ? new Failure(
        "outcome_unknown",
        `The server met a fault of its own (${name}) after sending the write. Check with get_incident before repeating it.`,
      )
    : new Failure("unexpected_response", `The server met a fault of its own (${name}). Please report it.`);
}

function failureResult(
  failure: Failure,
  tool: Tool,
  call: Call | undefined,
  showsViews: boolean,
): CallToolResult {
  const { code, message } = failure;
  const isUntouched =
    tool.effect !== "read" && code !== "outcome_unknown" && !call?.writer.status.mayHaveChanged;
  return errorResult(
    new Output(call),
    { code, message: isUntouched ? `${message} Nothing was changed.` : message },
    showsViews ? failureMeta({ code, isUntouched, reasons: reasonsOf(failure) }) : undefined,
  );
}

interface ToolRequest {
  tool: Tool;
  rawArguments: unknown;
  requester: Requester;
  showsViews: boolean;
}

const lacksRole = async ({ policy, metadata }: Call) => !policy.isRequester && metadata.instance.role.judge();

async function resultOf(
  backend: Backend,
  call: Call,
  { tool, rawArguments, requester, showsViews }: ToolRequest,
): Promise<CallToolResult> {
  const { RESULTS } = backend.surface;
  assertToolAllowed(backend.surface, tool);
  const given = readArguments(tool, rawArguments, (warning) => call.warnings.add("assumed", warning));
  const output = new Output(call);
  if (showsViews) call.forView = {};
  const whole = await runAssuming(tool, given, call, output);
  const view = await call.metadata.view();
  if (await lacksRole(call)) call.warnings.add("hidden_rows", NO_ROLE);
  const result = await toolResult(output, {
    value: whole,
    excerpts: (value) => tool.excerpts?.(output, value, call.warnings),
    render: (value) => tool.render(value, view, given, output),
    forPrograms: (value) => tool.forPrograms?.(value) ?? value,
    understood: call.warnings.understood,
    isWrite: tool.effect !== "read",
    isStructured: RESULTS === "both",
    // A write must not be advised to run again.
    narrowingArguments: tool.effect === "read" ? Object.keys(tool.input) : [],
    meta:
      showsViews && concernsViews(tool)
        ? (value) => viewMeta(backend, call, { tool, given, value, requester })
        : undefined,
  });
  if (tool.effect !== "read") await call.writer.status.succeeded();
  return result;
}

/** One call from arguments to result. Every failure becomes text that says what to do next. */
export async function runTool(
  backend: Backend,
  tool: Tool,
  rawArguments: unknown,
  requester: Requester,
  showsViews: boolean,
): Promise<CallToolResult | InputRequiredResult> {
  const started = performance.now();
  let call: Call | undefined;
  let outcome = "ok";
  try {
    const [account, request] = [await backend.account(), { tool, rawArguments, requester, showsViews }];
    call = await callFor(account, requester, rawArguments);
    const lackedRole = call.metadata.instance.role.isMissing;
    const first = await orFailure(resultOf(backend, call, request));
    // The read that shows an account to have no role was not yet narrowed to its own tickets.
    if (tool.effect === "read" && !tool.savesFile && (await lacksRole(call)) !== lackedRole) {
      call = await callFor(account, requester, rawArguments);
      return await resultOf(backend, call, request);
    }
    if (first instanceof Failure) throw first;
    return first;
  } catch (error) {
    outcome = error instanceof ApprovalNeeded ? "approval_needed" : "cancelled";
    if (error instanceof ApprovalNeeded) return error.question(new Output(call));
    const cause = requester.signal.aborted
      ? new Failure("timeout", "Cancelled.")
      : asFailure(error, backend, call);
    const failure = call && tool.effect !== "read" ? await call.writer.status.failed(cause) : cause;
    if (requester.signal.aborted) throw error;
    outcome = failure.code;
    return failureResult(failure, tool, call, showsViews);
  } finally {
    backend.log(outcome === "ok" ? "debug" : "info", "call", {
      tool: tool.name,
      outcome,
      ms: Math.round(performance.now() - started),
    });
  }
}
