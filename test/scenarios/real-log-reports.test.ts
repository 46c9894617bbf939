// Each figure is computed from the CSV alone, with none of the product's code. See test/support/real-log.ts for credit.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { DateTime } from "luxon";
import { needsRealLog, openRealDesk } from "../support/real-log.ts";

// Clocks went forward here on 13 March 2016, two weeks into the log.
const zone = "America/Los_Angeles";
const ms = (time) => (time ? Date.parse(`${time.replace(" ", "T")}Z`) : undefined);
const day = (iso) => DateTime.fromISO(iso, { zone }).toMillis();
const localTimes = new Map();
const local = (at) => localTimes.get(at) ?? localTimes.set(at, DateTime.fromMillis(at, { zone })).get(at);

function quantile(values, share) {
  const sorted = values.toSorted((a, b) => a - b);
  const position = (sorted.length - 1) * share;
  return (
    sorted[Math.floor(position)] +
    (sorted[Math.ceil(position)] - sorted[Math.floor(position)]) * (position % 1)
  );
}

const hasEnded = ({ incident_state }) => ["Resolved", "Closed"].includes(incident_state);
const wasResolved = (each) => hasEnded(each) && each.resolved_at;

/** Every metric of the incidents opened in a span, and the two that take incidents of any age. */
function figures(all, from, to) {
  const opened = all.filter((each) => each.opened >= from && each.opened < to);
  const resolved = opened.filter(wasResolved);
  const times = resolved.map((each) => (ms(each.resolved_at) - each.opened) / 1000);
  const share = (some, holds) => [some.length ? some.filter(holds).length / some.length : null, some.length];
  const seconds = (value) => [times.length ? value : null, times.length];
  const many = (holds) => Array(2).fill(all.filter(holds).length);
  return {
    count: opened.length,
    mttr: seconds(times.reduce((sum, time) => sum + time, 0) / times.length),
    median_ttr: seconds(quantile(times, 0.5)),
    p90_ttr: seconds(quantile(times, 0.9)),
    first_time_fix: share(resolved, (each) => each.reopen_count === "0" && each.reassignment_count === "0"),
    reopen_rate: share(opened, (each) => each.reopen_count !== "0"),
    reassignment_rate: share(opened, (each) => each.reassignment_count !== "0"),
    backlog: many((each) => each.opened < to && !(each.ended < to)),
    resolved: many((each) => wasResolved(each) && each.ended >= from && each.ended < to),
  };
}
const METRICS = Object.keys(figures([], 0, 0)).slice(1);

function assertFigures({ count, total, metrics }, expected, where) {
  assert.equal(count ?? total, expected.count, where);
  for (const [name, { value, denominator }] of Object.entries(metrics)) {
    const [right, over] = expected[name];
    assert.equal(denominator, over, `${where} ${name}`);
    assert.ok(
      right === null ? value === null : Math.abs(value - right) <= (name.includes("ttr") ? 0.5001 : 0.00006),
      `${where} ${name}: ${value}, not ${right}`,
    );
  }
}

describe("reports on the real log", needsRealLog, async () => {
  const desk = await openRealDesk();
  const timed = (event) => ({
    ...event,
    opened: ms(event.opened_at),
    ended: hasEnded(event) ? ms(event.resolved_at || event.closed_at) : undefined,
  });
  const all = desk.incidents.map(timed);

  for (const aggregates of [true, false]) {
    const count = (given, on = desk) => {
      on.sim.behaviours.aggregates = aggregates;
      return on.ok("count_incidents", given);
    };
    const way = aggregates ? "with the Aggregate API" : "from rows";

    test(`every metric of the whole log, ${way}`, async () => {
      const { data } = await count({ metrics: METRICS });
      assertFigures(data, figures(all, 0, desk.clock.now()), "all");
      assert.match(data.reading.skewed_mean, /mean \(mttr, 187\.7 h\) is far from the median \(24\.6 h\)/);
    });

    test(`every metric by week across the change of the clocks, ${way}`, async () => {
      const { data } = await count({
        bucket: "week",
        since: "2016-03-02",
        until: "2016-03-22",
        metrics: METRICS,
      });
      const edges = ["2016-03-02", "2016-03-07", "2016-03-14", "2016-03-21", "2016-03-23"].map(day);
      assert.equal(data.groups.length, 4);
      for (const [index, group] of data.groups.entries())
        assertFigures(group, figures(all, edges[index], edges[index + 1]), group.bucket);
    });

    test(`the top groups with Others, against the month before, ${way}`, async () => {
      const { data } = await count({
        since: "2016-04-01",
        until: "2016-04-30",
        group_by: ["group"],
        top: 3,
        compare: true,
        // The log is loaded without a history of groups.
        metrics: METRICS.filter((name) => !/first_time|reassignment/.test(name)),
      });
      const [march, april, may] = ["2016-03-01", "2016-04-01", "2016-05-01"].map(day);
      const sizeOf = (name) =>
        all.filter((each) => each.assignment_group === name && each.opened >= april && each.opened < may)
          .length;
      const top = [...new Set(all.map((each) => each.assignment_group))]
        .sort((a, b) => sizeOf(b) - sizeOf(a))
        .slice(0, 3);
      assert.deepEqual(
        data.groups.map(({ labels }) => labels.assignment_group ?? ""),
        [...top, "Others"],
      );
      for (const [index, group] of data.groups.entries()) {
        const own = all.filter((each) =>
          group.others ? !top.includes(each.assignment_group) : each.assignment_group === top[index],
        );
        assertFigures(group, figures(own, april, may), `April ${index}`);
        assertFigures(group.previous, figures(own, march, april), `March ${index}`);
      }
      assertFigures(data.previous, figures(all, march, april), "March");
      assert.equal(data.change.total, data.total - data.previous.total);
    });

    test(`hour by weekday in the user's zone, ${way}`, async () => {
      const { data, text } = await count({ group_by: ["hour", "weekday"] });
      const expected = {};
      for (const { opened } of all) {
        const key = `${local(opened).hour} ${local(opened).weekday}`;
        expected[key] = (expected[key] ?? 0) + 1;
      }
      assert.deepEqual(
        Object.fromEntries(
          data.groups.map(({ values, count }) => [`${values.hour} ${values.weekday}`, count]),
        ),
        expected,
      );
      assert.match(text, /hour by weekday \| Monday \| Tuesday .* Sunday \| total\n.*\n00h /);
    });

    test(`the age of what was open on one day, ${way}`, async () => {
      const then = await openRealDesk({ asOf: "2016-05-10 12:00:00" });
      const ages = then.incidents
        .map(timed)
        .filter((each) => each.active === "true" && each.incident_state !== "Resolved")
        .map(({ opened }) => (then.clock.now() - opened) / 86_400_000);
      const between = (from, to) => ages.filter((age) => age >= from && age < to).length;
      const { data } = await count({ state: ["open"], group_by: ["age"] }, then);
      assert.deepEqual(
        data.groups.map(({ values, count }) => [values.age, count]),
        [
          [0, 1],
          [1, 3],
          [3, 7],
          [7, 30],
          [30, 90],
        ].map(([from, to]) => [`${from}-${to}d`, between(from, to)]),
      );
    });
  }
});
