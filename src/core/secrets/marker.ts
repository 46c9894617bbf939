const KINDS = ["private key", "token", "card number", "password"] as const;

export type SecretKind = (typeof KINDS)[number];

/** Where a secret lies in a text. `end` is exclusive. */
export interface Secret {
  kind: SecretKind;
  start: number;
  end: number;
}

export const markerFor = (kind: SecretKind) => `[masked ${kind}]`;

/** Also as a model may give one back: in another case, wrapped over two lines, or escaped for Markdown. */
const MARKERS = new RegExp(
  String.raw`\[masked\s+(?:${KINDS.join("|").replaceAll(" ", String.raw`\s+`)})\\?\]`,
  "gi",
);

export const firstMarkerIn = (text: string) => text.match(MARKERS)?.[0];

export const withoutMarkers = (text: string, replacement: string) => text.replace(MARKERS, replacement);
