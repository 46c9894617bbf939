// Hostile input for the query and journal parsers and for masking, and how each is fed.
import fc from "fast-check";
import { masked } from "../src/core/secrets/mask.ts";
import { wallClock } from "../src/instance/display-time.ts";
import { checkAgainstField, checkSyntax } from "../src/records/filters/check-condition.ts";
import { headersIn, splitJournal } from "../src/records/journal/split.ts";
import { parseQuery } from "../src/servicenow/query/parse.ts";
import { OPERATORS, printQuery, termsOf } from "../src/servicenow/query/query.ts";
import { unlessRefused } from "../test/support/refusals.ts";

const VERDICTS = { rejectOrWarn() {}, warn() {}, note() {}, rejectUnlessHeld() {} };

/** A short random motif, repeated up to the size limit, is what makes a pattern backtrack. */
const hostile = (pieces, limit) => {
  const motif = fc
    .array(
      fc.oneof(
        { weight: 8, arbitrary: fc.constantFrom(...pieces) },
        fc.string({ unit: "binary", maxLength: 2 }),
      ),
      { maxLength: 7 },
    )
    .map((parts) => parts.join(""));
  return fc
    .tuple(motif, motif, motif, fc.constantFrom(30, 280, limit))
    .map(
      ([head, middle, tail, size]) => head + middle.repeat(Math.floor(size / (middle.length || size))) + tail,
    );
};

export const TARGETS = {
  query: {
    slowMs: 500,
    input: hostile(
      [
        "^",
        "^OR",
        "^NQ",
        "ORDERBY",
        "RLQUERYa.b,>=1^",
        "^ENDRLQUERY",
        "javascript:",
        "gs.daysAgo(",
        "a",
        "a=",
        "A",
        "aB",
        ".",
        " ",
        "@",
        ",",
        '"',
        " AND ",
        ...OPERATORS,
      ],
      6000,
    ),
    run(text) {
      const query = parseQuery(text);
      printQuery(query);
      for (const term of termsOf(query).filter(({ kind }) => kind === "condition")) {
        checkSyntax(term);
        for (const kind of ["text", "time", "list", "reference"])
          checkAgainstField(term, { name: "a", label: "A", kind }, [term], VERDICTS);
      }
    },
  },
  journal: {
    // A megabyte holds 30,000 entries, which take up to half a second in linear time.
    slowMs: 2000,
    input: hostile(
      [
        "2026-01-02 03:04:05",
        "2019-01-02 03:04:05 - A (W)\n",
        "2031-01-02 03:04:05 - A (W)\n\n",
        "02-Jan-26 3.04 PM",
        " - ",
        "(",
        ")",
        "\n",
        "\n\n",
        "\r\n",
        "1",
        ":",
        ".",
        " ",
        "a",
      ],
      1_000_000,
    ),
    run(text) {
      const displayed = `2026-06-01 00:00:00 - A (W)\n\n${text}`;
      const { entries } = splitJournal(
        displayed,
        headersIn(displayed, (time) => wallClock(time, "ymd")),
        0,
      );
      if (!entries.every((entry) => typeof entry.text === "string")) throw new Error("An entry has no text");
    },
  },
  masking: {
    slowMs: 2000,
    input: hostile(
      [
        ..."password|pwd|token|login| is | to |=|:| |\n|\\n|\\_|\"|'|.|-|/|@|&|!|a|A|1|aB1|4111|<b|>|</|://".split(
          "|",
        ),
        ..."curl |mysql |Bearer |eyJ|xoxb-|ghp_|SG.|[masked |-----BEGIN PRIVATE KEY-----|-----END PRIVATE KEY-----".split(
          "|",
        ),
        "A".repeat(64),
      ],
      200_000,
    ),
    run(text) {
      const shown = masked(text);
      if (shown !== text && !shown.includes("[masked ")) throw new Error("Text changed without a marker");
    },
  },
};

export const feed = ({ run }, text) =>
  unlessRefused(() => {
    run(text);
    return "accepted";
  }) ?? "refused";
