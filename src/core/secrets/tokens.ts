// Tokens that are known by their own form, whatever stands around them.
import { rules } from "@secretlint/secretlint-rule-preset-recommend";
import { once } from "../once.ts";
import type { Secret } from "./marker.ts";

/** The first four need more than one word, and have finders of their own. With the last, a ticket could opt out. */
const UNUSED_RULE = /-(gcp|privatekey|basicauth|database-connection-string|filter-comments)$/;
/** Forms that the preset lacks: JSON Web Tokens, and the keys of Stripe and Google. */
const OTHER_FORMS =
  /\beyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]*|\b[sr]k_(?:live|test)_[A-Za-z\d]{20,}|\bAIza[\w-]{35}|\bya29\.[\w-]{30,}|\bGOCSPX-[\w-]{28}/g;

/** Markdown writes `\_` for an underscore. The bound is above the longest token, and caps each rule's work. */
const WORD = /(?:\\[nrt])?((?:[\w./+=:-]|\\_){20,8000})/g;
const LONG_RUN = /[\w-]{20,}/g;
const ORDINARY_RUN = /^(?:[\dA-Fa-f-]+|[a-z_-]+|[A-Za-z]{21,})$/;

type Range = readonly [number, number];
type Rule = (typeof rules)[number];
type Context = Parameters<Rule["create"]>[0];
type Source = Parameters<NonNullable<ReturnType<Rule["create"]>["file"]>>[0];

/** Secretlint's engine is asynchronous, and made for files. Its rules are not, so they are called directly. */
const scanner = once(() => {
  let ranges: Range[] = [];
  const context = {
    createTranslator: () => (id: string) => id,
    report({ message, range }: { message: string; range: Range }) {
      if (message !== "AWSAccountID") ranges.push(range);
    },
  } as unknown as Context;
  const handlers = rules
    .filter(({ meta }) => !UNUSED_RULE.test(meta.id))
    .map((rule) => rule.create(context, { enableIDScanRule: true }));
  return (content: string): Range[] => {
    ranges = Array.from(content.matchAll(OTHER_FORMS), ({ 0: token, index }) => [
      index,
      index + token.length,
    ]);
    for (const handler of handlers) handler.file?.({ content } as Source);
    return ranges;
  };
});

export function tokensIn(text: string): Secret[] {
  if (!/[\w\\-]{20}/.test(text)) return [];
  const tokens: Secret[] = [];
  for (const { 0: whole, 1: written = "", index } of text.matchAll(WORD)) {
    const word = written.replaceAll("\\", "");
    if ((word.match(LONG_RUN) ?? []).every((run) => ORDINARY_RUN.test(run))) continue;
    const [start, end] = [index + whole.length - written.length, index + whole.length];
    // Escapes shift the rule's offsets, so such a word is masked whole.
    for (const [from, to] of scanner()(word))
      tokens.push({
        kind: "token",
        ...(word === written ? { start: start + from, end: start + to } : { start, end }),
      });
  }
  return tokens;
}
