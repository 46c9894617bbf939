import type { Reader } from "../../../records/reader.ts";
import { CAPABILITIES } from "../capabilities.ts";
import { failsIfRefused, HOLDS, type Probe } from "./probe.ts";

const isOpen =
  (read: (reader: Reader) => Promise<void>): Probe["run"] =>
  ({ reader }) =>
    failsIfRefused(read(reader).then(() => HOLDS));

/** Fails on a refusal, and on a count with no rows. It fetches ids only. */
export const opensTable = (table: string) => isOpen(({ lookups }) => lookups.probeTable(table));

export const hasCapability = (name: keyof typeof CAPABILITIES) =>
  isOpen(({ lookups }) => CAPABILITIES[name].probe(lookups));

export const opensEndpoint = (path: string) => isOpen(({ lookups }) => lookups.probe(path));
