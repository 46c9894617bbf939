import assert from "node:assert/strict";
import { test } from "node:test";
import { IANAZone } from "luxon";
import { zonesFitting } from "../../src/instance/clock-changes.ts";

test("an offset is doubted across the clock change of every zone that has one", () => {
  const seasons = [Date.parse("2027-01-15"), Date.parse("2027-07-15")];
  const missed = Intl.supportedValuesOf("timeZone").filter((name) => {
    const zone = IANAZone.create(name);
    const isDoubted = (at) =>
      zonesFitting([{ at, offsetMs: zone.offset(at) * 60_000 }]).some((fit) =>
        seasons.some((time) => fit.offset(time) !== zone.offset(at)),
      );
    return zone.offset(seasons[0]) !== zone.offset(seasons[1]) && !seasons.every(isDoubted);
  });
  assert.deepEqual(missed, []);
});
