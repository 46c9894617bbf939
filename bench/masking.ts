// Secrets planted in real bug reports, the same reports as they are, and hostile text of growing size.
import { generateKeyPairSync } from "node:crypto";
import fc from "fast-check";
import { masked } from "../src/core/secrets/mask.ts";
import { hadoopReports, hasHadoop } from "./hadoop.ts";
import { WORDINGS } from "./masking-wordings.ts";
import { median } from "./subject.ts";

const PLANTS_EACH = 40;
const SIZES = [100_000, 1_000_000];
const HOSTILE = [
  "password ",
  "password is a ",
  "pwd=",
  'password: "',
  "token a1 ",
  "://a:",
  "curl mysql ",
  "4111 ",
  "xoxb-A1",
  "eyJa1-",
  "-----BEGIN PRIVATE KEY-----",
  `${"A".repeat(70)} -----END PRIVATE KEY-----`,
  "<b password ",
];

const ALPHANUMERIC = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789";
const of = (characters, minLength, maxLength = minLength) =>
  fc.string({ unit: fc.constantFrom(...characters), minLength, maxLength });
const joined = (...parts) =>
  fc
    .tuple(...parts.map((part) => (typeof part === "string" ? fc.constant(part) : part)))
    .map((pieces) => pieces.join(""));
const random = (length) => of(ALPHANUMERIC, length);
const digits = (least, most) => of("0123456789", least, most);

const word = fc.constantFrom(
  "Winter",
  "Flamengo",
  "Soleil",
  "Schatz",
  "Juventus",
  "Welkom",
  "Mariposa",
  "Dragon",
);
const lowerWord = word.map((text) => text.toLowerCase());
const password = fc.oneof(
  { weight: 6, arbitrary: joined(word, digits(2, 4), of("!#$*", 1)) },
  { weight: 4, arbitrary: joined(word, digits(1, 4)) },
  { weight: 3, arbitrary: joined(word, of("@_.-", 1), digits(2, 4)) },
  { weight: 3, arbitrary: joined(lowerWord, digits(1, 4)) },
  { weight: 4, arbitrary: of(`${ALPHANUMERIC}!#$%*`, 10, 16) },
);

function withLuhnDigit(stem) {
  const sum = [...stem].reverse().reduce((total, digit, place) => {
    const value = Number(digit) * (place % 2 ? 1 : 2);
    return total + (value > 9 ? value - 9 : value);
  }, 0);
  return stem + ((10 - (sum % 10)) % 10);
}

const cardNumber = fc
  .tuple(
    fc
      .oneof(joined("4539", digits(11)), joined("52", digits(13)), joined("37", digits(12)))
      .map(withLuhnDigit),
    fc.constantFrom("", " ", "-"),
  )
  .map(([number, space]) =>
    (number.length === 15 ? /(.{4})(.{6})(.*)/ : /(.{4})(.{4})(.{4})(.*)/).exec(number).slice(1).join(space),
  );

const pem = (type, options) =>
  generateKeyPairSync(type, options).privateKey.export({ type: "pkcs8", format: "pem" }).trim();

const secrets = () => ({
  "password in a sentence": password,
  "password in configuration": password,
  "token of a known form": fc.oneof(
    joined("ghp_", random(36)),
    joined("glpat-", random(20)),
    joined("xoxb-", digits(12), "-", digits(12), "-", random(24)),
    joined("AKIA", of("ABCDEFGHIJKLMNOPQRSTUVWXYZ234567", 16)),
    joined("sk_live_", random(24)),
    joined("npm_", random(36)),
    joined("eyJhbGciOiJIUzI1NiJ9.eyJ", random(60), ".", random(43)),
  ),
  "token of no known form": fc.oneof(
    random(32),
    of("0123456789abcdef", 32),
    joined(of(`${ALPHANUMERIC}+/`, 86), "=="),
  ),
  "private key": fc.constantFrom(
    pem("rsa", { modulusLength: 2048 }),
    pem("ec", { namedCurve: "P-256" }),
    pem("ed25519"),
  ),
  "card number": cardNumber,
});

const count = (text, piece) => text.split(piece).length - 1;

/** Plants it on a line of its own. It is found if no five characters of it in a row are added to what is shown. */
function isFound(report, place, wording, secret) {
  const lines = report.split("\n");
  const shownWith = (text) => masked(lines.toSpliced(place % (lines.length + 1), 0, text).join("\n"));
  const [shown, without] = [secret, "[masked]"].map((value) => shownWith(wording.replace("§", () => value)));
  return Array.from({ length: secret.length - 4 }, (_, at) => secret.slice(at, at + 5)).every(
    (piece) => count(shown, piece) <= count(without, piece),
  );
}

const share = (part, whole) => `${((100 * part) / whole).toFixed(1)}% (${part} of ${whole})`;

function recall(reports, kinds) {
  const rows = Object.entries(kinds).map(([kind, secret]) => {
    const plant = fc.noBias(fc.tuple(fc.constantFrom(...reports), fc.nat(1000), secret));
    const outcomes = WORDINGS[kind].flatMap((wording, seed) =>
      fc
        .sample(plant, { seed, numRuns: PLANTS_EACH })
        .map(([report, place, value]) => isFound(report, place, wording, value)),
    );
    return { kind, found: outcomes.filter(Boolean).length, planted: outcomes.length };
  });
  const [found, planted] = ["found", "planted"].map((key) => rows.reduce((sum, row) => sum + row[key], 0));
  return { rows, found, planted };
}

function msToMask(motif, size) {
  const text = motif.repeat(size / motif.length);
  return median(
    [1, 2, 3].map(() => {
      const started = process.cpuUsage();
      masked(text);
      const { user, system } = process.cpuUsage(started);
      return (user + system) / 1000;
    }),
  );
}

function growth() {
  const times = HOSTILE.map((motif) => SIZES.map((size) => msToMask(motif, size)));
  const ratio = Math.max(...times.map(([small, large]) => large / Math.max(small, 1)));
  const slowest = Math.max(...times.map(([, large]) => large));
  return {
    measure: "Time to mask hostile text, 100,000 → 1,000,000 characters, at worst",
    figure: `${ratio.toFixed(1)}; the slowest took ${slowest.toFixed(0)} ms`,
    mark: 15,
    met: ratio <= 15,
  };
}

export function masking() {
  if (!hasHadoop) return [growth()];
  const reports = hadoopReports().map(({ title, body }) => `${title}\n${body}`);
  const { rows, found, planted } = recall(reports, secrets());
  const plainWords = recall(reports, { "password in a sentence": lowerWord });
  const altered = reports.filter((report) => masked(report) !== report).length;
  const detail = (measure, row) => ({ measure, figure: share(row.found, row.planted), mark: "", met: true });
  return [
    {
      measure: "Planted secrets masked",
      figure: share(found, planted),
      mark: "95%",
      met: found >= 0.95 * planted,
    },
    ...rows.map((row) => detail(`Of those, a ${row.kind}`, row)),
    detail("Apart from those, a plain word as the password in a sentence", plainWords),
    {
      measure: "Reports altered with nothing planted",
      figure: share(altered, reports.length),
      mark: "1%",
      met: altered < 0.01 * reports.length,
    },
    growth(),
  ];
}
