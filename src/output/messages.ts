// Every message of the protocol that carries text is built here. test/layers.test.ts enforces that.
import type { Failure } from "../core/failure.ts";
import type { Image } from "../core/results.ts";
import { outcomeFirst } from "./outcome-first.ts";
import type { Output } from "./output.ts";
import { oversizeWarning, withFirstWarning } from "./oversize.ts";
import { lines, noteLines, warningLines } from "./quoting.ts";

const textBlock = (text: string) => ({ type: "text" as const, text });

interface ResultParts {
  value: object;
  excerpts(whole: object): Promise<object> | undefined;
  /** Gets the value after it has been cleaned, so it may cut its texts. */
  render(value: object): string | Promise<string>;
  /** Also gets the cleaned value, and gives the form of it that programs and views read. */
  forPrograms(value: object): object;
  /** How the call was understood. */
  understood: string[];
  /** A write's text leads with its outcome. A read's may be long, so what qualifies it comes first. */
  isWrite: boolean;
  isStructured: boolean;
  /** The arguments with which the call could be repeated for less. */
  narrowingArguments: string[];
  /** What a view needs beside the value. */
  meta?(value: object): Promise<Record<string, unknown>>;
}

export async function toolResult(output: Output, parts: ResultParts) {
  const { _image: image, ...rest } = parts.value as { _image?: Image };
  const cleaned = await output.result<object>(rest, parts.excerpts);
  const answer = await parts.render(cleaned);
  const understood = output.value(parts.understood);
  const notes = noteLines(understood);
  const rendered = parts.isWrite ? lines(answer, notes) : lines(notes, answer);
  const value = { ...parts.forPrograms(cleaned), ...(notes && { _understood: understood }) };
  const oversize = parts.isStructured && oversizeWarning(value, parts.narrowingArguments);
  return {
    content: [
      textBlock(output.fitted(lines(oversize && warningLines([oversize]), rendered))),
      ...(image ? [{ type: "image" as const, ...image }] : []),
    ],
    ...(parts.isStructured && {
      structuredContent: outcomeFirst(oversize ? withFirstWarning(oversize, value) : value),
    }),
    ...(parts.meta && { _meta: output.value(await parts.meta(value)) }),
  };
}

export const errorResult = (
  output: Output,
  failure: Pick<Failure, "code" | "message">,
  meta?: Record<string, unknown>,
) => ({
  isError: true,
  content: [textBlock(output.failure(failure))],
  ...(meta && { _meta: output.value(meta) }),
});

export const approvalRequest = (output: Output, summary: string) => ({
  message: output.question(summary),
  requestedSchema: {
    type: "object" as const,
    properties: { approve: { type: "boolean" as const, title: "Approve" } },
    required: ["approve"],
  },
});

export const resourceResult = (
  output: Output,
  resource: { uri: string; mimeType: string },
  text: string,
) => ({
  contents: [{ ...resource, text: output.fitted(text) }],
});

/** The views' HTML is our own code, and holds nothing from the instance. */
export const viewResource = (resource: { uri: string; mimeType: string }, html: string) => ({
  contents: [{ ...resource, text: html, _meta: { ui: { prefersBorder: true } } }],
});

export const promptResult = (output: Output, text: string) => ({
  messages: [{ role: "user" as const, content: textBlock(output.composed(text)) }],
});

export const progressNotification = (progressToken: string | number, progress: number, total?: number) => ({
  method: "notifications/progress" as const,
  params: { progressToken, progress, total },
});
