import { FixedOffsetZone, IANAZone, type Zone } from "luxon";
import { MINUTE } from "../core/clock.ts";
import type { ClockSample } from "./display-time.ts";
import { offsetAt } from "./zone-offset.ts";

/** One zone for each pairing of an offset with daylight-saving dates. */
const CHANGING_ZONES = [
  ...[
    "Anchorage",
    "Los_Angeles",
    "Denver",
    "Chicago",
    "New_York",
    "Halifax",
    "St_Johns",
    "Havana",
    "Santiago",
  ].map((city) => `America/${city}`),
  ...[
    "Atlantic/Azores",
    "Europe/London",
    "Europe/Berlin",
    "Europe/Helsinki",
    "Africa/Cairo",
    "Africa/Casablanca",
  ],
  ...["Asia/Jerusalem", "Asia/Beirut", "Australia/Adelaide", "Australia/Sydney", "Pacific/Auckland"],
  ...["America/Adak", "America/Miquelon", "America/Nuuk", "Antarctica/Troll", "Australia/Lord_Howe"],
  ...["Pacific/Chatham", "Pacific/Easter", "Pacific/Norfolk"],
];

export const fitsAll = (zone: Zone, samples: ClockSample[]) =>
  samples.every(({ at, offsetMs }) => offsetAt(zone, at) * MINUTE === offsetMs);

export const offsetZone = ({ offsetMs }: ClockSample): Zone => FixedOffsetZone.instance(offsetMs / MINUTE);

/** The zones that give every sampled offset, a fixed one first. All zones are tried only if no usual one fits. */
export function zonesFitting(samples: ClockSample[]): Zone[] {
  const among = (names: string[]) =>
    names.map((name) => IANAZone.create(name)).filter((zone) => fitsAll(zone, samples));
  const fixed = samples
    .slice(0, 1)
    .map(offsetZone)
    .filter((zone) => fitsAll(zone, samples));
  const usual = [...fixed, ...among(CHANGING_ZONES)];
  return usual.length > 0 ? usual : among(Intl.supportedValuesOf("timeZone"));
}
