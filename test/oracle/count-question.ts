import { SCAN } from "../../src/records/scan-rows.ts";
import { drawPeriod, isLikeWindow, onUsersClock, spansBefore, startAfter } from "./periods.ts";
import { drawSelection } from "./selection.ts";
import { endOf, GROUPINGS, METRICS } from "./vocabulary.ts";
import { DAY, instant } from "./world.ts";

const DEFAULT_BUCKETS = { day: 14, week: 8, month: 6 };
const OTHERS = "(others)";
const { preferredRows } = SCAN;

const mean = (values) => values.reduce((a, b) => a + b) / values.length;

/** Each bucket's first day and the part of it that the period covers, up to the present. */
function spansOf({ from = -Infinity, to = Infinity }, unit, now) {
  if (!unit) return [{ start: "", from: +from, to: +to }];
  const spans = [];
  for (let start = from.startOf(unit); start <= now && !(start >= to); start = startAfter(start, unit, 1))
    spans.push({
      start: start.toISODate(),
      from: Math.max(start, from),
      to: Math.min(startAfter(start, unit, 1), to),
    });
  return spans;
}

export function count(dice, world) {
  const { now } = world;
  let period = dice.chance(0.6) ? drawPeriod(dice, now) : undefined;
  const units = period && now - period.from < 20 * DAY ? ["day", "day", "week", "month"] : ["week", "month"];
  const bucket =
    dice.chance(0.35) && (!period || period.from) ? dice.pick(period ? units : [...units, "day"]) : undefined;
  if (bucket) period ??= { from: startAfter(now, bucket, 1 - DEFAULT_BUCKETS[bucket]) };
  const selection = drawSelection(dice, world, period);
  const { given, undated, dateField } = selection;
  const group_by = dice.chance(0.5) ? dice.some(Object.keys(GROUPINGS), 2) : undefined;
  // What is open now has no past, and a question about one is bad input.
  const isOfOpenWork =
    given.waiting_on || given.state?.some((state) => !/^([678]|Resolv|Closed|Encerrado)/.test(state));
  const metricNames = Object.keys(METRICS).filter((name) => !(isOfOpenWork && METRICS[name].counts));
  const metrics = dice.chance(0.5) ? dice.some(metricNames, 3) : undefined;
  const top = group_by && dice.chance(0.25) ? 1 + dice.below(4) : undefined;
  const compare = (period?.from < now && !isOfOpenWork && dice.chance(bucket ? 0.5 : 0.25)) || undefined;
  // These instances are small, so the limit is lowered to have some counted as a large one would be.
  const isLarge = dice.chance(0.4);
  // A column that is named twice, once by an alias, is grouped by once.
  const groupings = [
    ...new Map((group_by ?? []).map((name) => [GROUPINGS[name].key, GROUPINGS[name]])).values(),
  ];
  const grouped = groupings.flatMap(({ uses }) => uses);
  const holder = selection.drawn.find(({ name }) => name === (given.was_with ? "was_with" : "group"));
  const isByHolder = (name) => METRICS[name].byHolder && (holder || grouped.includes("assignment_group"));
  const usesOf = (name) => [
    ...METRICS[name].uses,
    ...(isByHolder(name)
      ? [
          "a history",
          "hand-offs",
          ...((given.was_with ?? given.group) === "mine" ? ["sys_user_grmember"] : []),
        ]
      : []),
  ];
  const measured = (metrics ?? []).flatMap(usesOf);
  /** An incident once for each group that has held it, as if it were still there. */
  const holdings = world.incidents
    .filter((row) => selection.drawn.every((filter) => filter === holder || filter.test(row)))
    .flatMap((row) =>
      [...new Set(row.groups)]
        .filter((id) => id && (!holder || holder.test({ assignment_group: id, groups: [id] })))
        .map((id) => ({ ...row, assignment_group: id })),
    );
  const isByClock = grouped.includes("a period");
  const uses = [
    ...selection.uses,
    ...(isByClock ? ["a period", dateField] : []),
    ...(compare ? ["a period"] : []),
  ];

  /** Every time that an incident is counted: for `count` and the metrics of the selected, or for one of any age. */
  function placementsIn(spans) {
    const selected = (row, from, to) => {
      const at = instant(row[dateField]);
      return (
        (!period || (at >= from && at < to)) && { at, age: (endOf(row) || +now) - instant(row.opened_at) }
      );
    };
    const sets = [
      ["count", selected],
      ...(metrics?.some(isByHolder) ? [["holdings", selected, holdings]] : []),
      ...(metrics ?? []).flatMap((name) =>
        METRICS[name].counts ? [[name, METRICS[name].counts, selection.ofAnyAge]] : [],
      ),
    ];
    return spans.flatMap(({ start, from, to }, index) =>
      sets.flatMap(([set, counts, rows = undated]) =>
        rows.flatMap((row) => {
          const moment = counts(row, from, counts === selected ? to : Math.min(to, now + 1000));
          const values = moment && groupings.map(({ of }) => of(row, world, moment));
          return moment ? [{ set, row, start, values, isInLastSpan: index === spans.length - 1 }] : [];
        }),
      ),
    );
  }

  function claimsOn(name, placements, { count: stated, metrics: figures }, more) {
    const claim = (figure, value, set, truthOf, own = {}) => {
      const rows = placements.filter((placement) => placement.set === set).map(({ row }) => row);
      const truthOfReadable = truthOf(rows.filter(({ isReadable }) => isReadable));
      return {
        figure: `${name}: ${figure}`,
        stated: value,
        truth: truthOf(rows),
        truthOfReadable,
        uses,
        isLeftOut: stated === undefined,
        ...more,
        ...own,
      };
    };
    const size = (rows) => rows.length;
    const ofMetric = (metric) => {
      const { samples, byHolder, counts, combine = mean, within } = METRICS[metric];
      const needs = usesOf(metric);
      const set = isByHolder(metric) ? "holdings" : "count";
      const { value, denominator } =
        stated === undefined ? { value: counts ? 0 : null, denominator: 0 } : (figures?.[metric] ?? {});
      const own = { uses: [...uses, ...needs, ...(needs.includes("sla_met") ? grouped : [])], metric };
      if (counts) return [claim(metric, value, metric, size, own)];
      const all = (rows) =>
        rows.flatMap((row) => (set === "count" ? samples(row, world) : byHolder(row, row.assignment_group)));
      return [
        claim(metric, value, set, (rows) => (all(rows).length > 0 ? combine(all(rows)) : null), {
          ...own,
          within,
        }),
        claim(`${metric} denominator`, denominator, set, (rows) => all(rows).length, own),
      ];
    };
    return [claim("count", stated ?? 0, "count", size), ...(metrics ?? []).flatMap(ofMetric)];
  }

  const overall = (placements) =>
    placements.filter(({ set, isInLastSpan }) => set !== "backlog" || isInLastSpan);

  /** No value among the Others may be commoner than one that has a row of its own. */
  function topClaim(placements, kept) {
    const isTop = (some) => {
      const sizeOf = (value) =>
        some.filter(({ set, values }) => set === "count" && values[0] === value).length;
      const rest = [...new Set(some.map(({ values }) => values[0]))].filter((value) => !kept.includes(value));
      return (
        kept.length <= top &&
        rest.every((value) => kept.length === top && kept.every((own) => sizeOf(own) >= sizeOf(value)))
      );
    };
    return {
      figure: "top",
      stated: true,
      truth: isTop(placements),
      truthOfReadable: isTop(placements.filter(({ row }) => row.isReadable)),
      uses,
    };
  }

  return {
    tool: "count_incidents",
    given: { ...given, group_by, bucket, metrics, top, compare },
    uses: [...uses, ...grouped, ...measured],
    async claims(ask) {
      SCAN.preferredRows = isLarge ? 0 : preferredRows;
      const answer = await ask().finally(() => Object.assign(SCAN, { preferredRows }));
      const spans = spansOf(period ?? {}, bucket, now);
      const placements = placementsIn(spans);
      const valuesOf = (group) => groupings.map(({ key }) => group.values[key]);
      const kept = [
        ...new Set(answer.groups.filter(({ others }) => !others).map((group) => valuesOf(group)[0])),
      ];
      const nameOf = (start, [first, ...rest]) =>
        `group ${JSON.stringify([start ?? "", top && !kept.includes(first) ? OTHERS : first, ...rest])}`;
      const membersOf = (some) => {
        const members = new Map();
        for (const placement of bucket || group_by ? some : []) {
          const name = nameOf(placement.start, placement.values);
          members.set(name, [...(members.get(name) ?? []), placement]);
        }
        return members;
      };
      const groupClaims = (prefix, members, stated) =>
        [...new Set([...members.keys(), ...stated.keys()])].flatMap((name) =>
          claimsOn(prefix + name, members.get(name) ?? [], stated.get(name) ?? {}, { groupCount }),
        );
      const statedIn = (figuresOf) =>
        new Map(
          answer.groups
            .filter(figuresOf)
            .map((group) => [nameOf(group.bucket, valuesOf(group)), figuresOf(group)]),
        );
      const members = membersOf(placements);
      const groupCount = Math.max(members.size, answer.groups.length);
      const window = answer.previous && {
        from: onUsersClock(answer.previous.window.from, now),
        to: onUsersClock(answer.previous.window.to, now),
      };
      const earlierSpans =
        window && (bucket ? spansBefore(spans, window, bucket, now) : [{ start: "", ...window }]);
      const before = window && placementsIn(earlierSpans);
      const isMisdated = (group) => {
        const { from, to } = earlierSpans.find(({ start }) => start === (group.bucket ?? "")) ?? {};
        const dates = group.previous?.window;
        if (!dates) return from !== undefined;
        return onUsersClock(dates.from, now) !== from || onUsersClock(dates.to, now) !== to;
      };
      // A metric that is withheld brings no group into the answer.
      const isGiven = (set) =>
        set === "count" ||
        (set === "holdings" ? metrics.filter(isByHolder) : [set]).some((name) => answer.metrics?.[name]);
      const onBasis = (claim) => {
        const truth =
          answer.basis === "readable" && "truthOfReadable" in claim ? claim.truthOfReadable : claim.truth;
        return { ...claim, truth, truthOfReadable: truth, warnings: answer.warnings };
      };
      return [
        ...claimsOn("all", overall(placements), { count: answer.total, metrics: answer.metrics }),
        ...groupClaims(
          "",
          members,
          statedIn((group) => (!bucket || group.bucket) && group),
        ),
        ...(before
          ? [
              ...claimsOn("before", overall(before), {
                count: answer.previous.total,
                metrics: answer.previous.metrics,
              }),
              ...groupClaims(
                "before, ",
                membersOf(before),
                statedIn((group) => group.previous),
              ),
              {
                figure: "like with like",
                stated: isLikeWindow(period, window, bucket, now),
                truth: true,
                uses,
              },
              {
                figure: "misdated rows",
                stated: bucket ? answer.groups.filter(isMisdated).length : 0,
                truth: 0,
                uses,
              },
            ]
          : []),
        ...(top && groupCount < 300
          ? [
              topClaim(
                placements.filter(({ set }) => isGiven(set)),
                kept,
              ),
            ]
          : []),
        { figure: "compared", stated: Boolean(answer.previous), truth: Boolean(compare), uses: [] },
        {
          figure: "groups given twice",
          stated: answer.groups.length - statedIn((group) => group).size,
          truth: 0,
          uses: [],
        },
        {
          figure: "buckets",
          stated: answer.buckets?.join(),
          truth: bucket && spans.map(({ start }) => start).join(),
          uses,
        },
      ].map(onBasis);
    },
  };
}
