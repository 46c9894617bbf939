// The views' only way out: the MCP Apps host.
import {
  App,
  applyDocumentTheme,
  applyHostStyleVariables,
  type McpUiHostContext,
} from "@modelcontextprotocol/ext-apps";
import type { Arguments, ErrorCode, ViewFailure, ViewMeta } from "../src/core/results.ts";
import { now, setClock, setClockNoEarlierThan } from "./clock.ts";
import { language, setLocale } from "./locale.ts";

export interface Answer<Value> {
  value: Value;
  meta: ViewMeta;
  given: Arguments;
}

/** A call that failed. Views word it from `code`; `message` was written for the model. */
export class CallFailure extends Error {
  constructor(
    readonly code: ErrorCode,
    message: string,
    readonly meta: Partial<ViewFailure> = {},
  ) {
    super(message);
  }
}

export const asFailure = (error: unknown, code: ErrorCode = "unexpected_response") =>
  error instanceof CallFailure ? error : new CallFailure(code, String(error));

type ToolResult = Awaited<ReturnType<App["callServerTool"]>>;

/** These would reorder what is around them. */
const DIRECTION_OVERRIDES = /[\u202a-\u202e\u2066-\u2069]/g;

/** Long enough for a person to answer the host's question, or for a large export. */
const CALL_TIMEOUT_MS = 10 * 60_000;

const app = new App({ name: "ServiceNow incidents", version: "1" });

/** For a host that does not pass on `_meta`: the view only reads, and shows warnings as they were written. */
const fallbackMeta = ({ warnings, _warnings }: { warnings?: string[]; _warnings?: string[] }) => ({
  tool: "",
  fields: {},
  warnings: (warnings ?? _warnings ?? []).map((message) => ({ message })),
  readAt: now(),
  writable: [],
  taskTables: [],
});

function answerOf<Value>(raw: ToolResult, sent: Arguments): Answer<Value> {
  const result: ToolResult = JSON.parse(JSON.stringify(raw).replace(DIRECTION_OVERRIDES, ""));
  const meta = result._meta?.["servicenow/view"] as ViewMeta | undefined;
  const value = result.structuredContent ?? meta?.value;
  if (!result.isError && value)
    return { value: value as Value, meta: meta ?? fallbackMeta(value), given: meta?.given ?? sent };
  const failure = result._meta?.["servicenow/failure"] as ViewFailure | undefined;
  const text = result.content.map((part) => (part.type === "text" ? part.text : "")).join("\n");
  throw new CallFailure(failure?.code ?? "unexpected_response", text, failure);
}

async function call<Value>(name: string, given: Arguments, ifUnanswered: ErrorCode) {
  const result = await app
    .callServerTool({ name, arguments: given }, { timeout: CALL_TIMEOUT_MS })
    .catch((error) => Promise.reject(asFailure(error, ifUnanswered)));
  const answer = answerOf<Value>(result, given);
  setClock(answer.meta.readAt);
  return answer;
}

export const mayCallTools = () => app.getHostCapabilities()?.serverTools !== undefined;

export const read = <Value>(name: string, given: Arguments) => call<Value>(name, given, "connection");

/** A write is an ordinary tool call, so policy and audit hold. */
export const write = <Value>(name: string, given: Arguments) => call<Value>(name, given, "outcome_unknown");

/** Whether the host opened it. */
export const openLink = (url: string) =>
  app.openLink({ url }).then(
    ({ isError }) => !isError,
    () => false,
  );

function applyContext({ theme, styles, locale = navigator.language }: McpUiHostContext = {}) {
  if (theme) applyDocumentTheme(theme);
  if (styles?.variables) applyHostStyleVariables(styles.variables);
  setLocale(locale);
  document.documentElement.lang = language();
}

interface HostEvents {
  onAnswer(answer: Answer<object>): void;
  /** Without a failure, the call was cancelled. */
  onNoAnswer(failure?: CallFailure): void;
  /** The theme or the locale has changed. */
  onContext(): void;
}

export async function connect({ onAnswer, onNoAnswer, onContext }: HostEvents) {
  let given: Arguments = {};
  app.ontoolinput = (input) => {
    given = input.arguments ?? {};
  };
  app.ontoolresult = (result) => {
    try {
      const answer = answerOf<object>(result, given);
      setClockNoEarlierThan(answer.meta.readAt);
      onAnswer(answer);
    } catch (error) {
      onNoAnswer(asFailure(error));
    }
  };
  app.ontoolcancelled = () => onNoAnswer();
  const follow = () => {
    applyContext(app.getHostContext());
    onContext();
  };
  app.onhostcontextchanged = follow;
  await app.connect();
  follow();
}
