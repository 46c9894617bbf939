// Figures that contradict each other are not given, whether the fault is the instance's or ours.
import { Failure } from "../../core/failure.ts";
import type { CountGroup, IncidentCount } from "../../core/results.ts";

type Part = Pick<CountGroup, "count" | "metrics">;

const contradiction = (what: string) =>
  new Failure(
    "unexpected_response",
    `No figures are given, as ${what}. Incidents may have changed while they were counted: try again.`,
  );

export function assertSum(name: string, parts: number[], total: number) {
  const sum = parts.reduce((all, part) => all + part, 0);
  if (sum !== total) throw contradiction(`${name} add up to ${sum}, and their total is ${total}`);
}

function assertQuantilesInOrder({ metrics }: Part) {
  const [median, p90] = [metrics?.median_ttr?.value, metrics?.p90_ttr?.value];
  if (typeof median === "number" && typeof p90 === "number" && median > p90)
    throw contradiction(`a median of ${median} s is above its 90th percentile of ${p90} s`);
}

function assertAddsUp(whole: Part, parts: Part[], isTrend: boolean) {
  for (const part of [whole, ...parts]) assertQuantilesInOrder(part);
  if (parts.length === 0) return;
  assertSum(
    "the groups",
    parts.map(({ count }) => count),
    whole.count,
  );
  // The backlog is a level, so the buckets of a trend do not add up to it.
  for (const [name, { denominator }] of Object.entries(whole.metrics ?? {}))
    if (!(name === "backlog" && isTrend))
      assertSum(
        `the groups of ${name}`,
        parts.map(({ metrics }) => metrics?.[name]?.denominator ?? 0),
        denominator,
      );
}

/** The count must still have all of its groups. */
export function assertConsistent({
  total,
  metrics,
  groups,
  bucket,
  previous,
}: Pick<IncidentCount, "total" | "metrics" | "groups" | "bucket" | "previous">) {
  assertAddsUp({ count: total, metrics }, groups, Boolean(bucket));
  if (previous)
    assertAddsUp(
      { count: previous.total, metrics: previous.metrics },
      groups.flatMap((group) => group.previous ?? []),
      Boolean(bucket),
    );
}
