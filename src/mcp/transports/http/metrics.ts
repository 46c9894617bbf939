import { Counter, collectDefaultMetrics, Gauge, Histogram, Registry } from "prom-client";
import { SECOND } from "../../../core/clock.ts";
import type { Log } from "../../../core/log.ts";

const BUCKETS = [0.01, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30];

/** Counts the events that are logged. Every label comes from a fixed set, so none can name a person. */
export function createMetrics(log: Log) {
  const registry = new Registry();
  const registers = [registry];
  collectDefaultMetrics({ register: registry });
  const calls = new Histogram({
    name: "servicenow_mcp_call_seconds",
    help: "Tool calls",
    labelNames: ["tool", "outcome"],
    buckets: BUCKETS,
    registers,
  });
  const upstream = new Histogram({
    name: "servicenow_mcp_instance_request_seconds",
    help: "Requests to ServiceNow",
    labelNames: ["method", "status"],
    buckets: BUCKETS,
    registers,
  });
  const answers = new Counter({
    name: "servicenow_mcp_http_responses_total",
    help: "Answers at /mcp",
    labelNames: ["status"],
    registers,
  });
  const inFlight = new Gauge({
    name: "servicenow_mcp_calls_in_flight",
    help: "Calls running or waiting",
    registers,
  });
  const counting: Log = (level, event, metadata = {}) => {
    const { tool, outcome, method, status = "none", ms } = metadata;
    if (event === "call") calls.observe({ tool, outcome }, Number(ms) / SECOND);
    if (event === "request") upstream.observe({ method, status }, Number(ms) / SECOND);
    if (event === "http") answers.inc({ status });
    log(level, event, metadata);
  };
  return { log: counting, registry, inFlight };
}

export type Metrics = ReturnType<typeof createMetrics>;
