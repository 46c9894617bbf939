import type { Warnings } from "../core/warnings.ts";
import type { Metadata } from "../instance/metadata.ts";
import type { Policy } from "../policy/policy.ts";

/** What it takes to check a request and show its result. It cannot read a record. */
export interface Context {
  metadata: Metadata;
  policy: Policy;
  warnings: Warnings;
}
