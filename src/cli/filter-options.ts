// The filters of list_incidents, as the options of a command.
import type { Command } from "commander";

const FILTERS = {
  "--query <text>": "an encoded query, or a list's link",
  "--state <names>": "such as open, with commas between",
  "--priority <names>": "such as P1,P2",
  "--group <name>": "an assignment group, or mine",
  "--assigned-to <name>": "a person, me or nobody",
  "--caller <name>": "a person, or me",
  "--ci <name>": "a configuration item or service",
  "--category <names>": "with commas between",
  "--parent <number>": "a parent incident",
  "--problem <number>": "a problem",
  "--waiting-on <whom>": "us or caller",
  "--text <words>": "words that must all occur",
  "--sla <state>": "breached, running or overdue",
  "--sla-within <span>": "an SLA breaches within, such as 2h",
};

export const withFilters = (command: Command) =>
  Object.entries(FILTERS).reduce((sofar, [flag, meaning]) => sofar.option(flag, meaning), command);

const snakeCase = (flag: string) => flag.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);

export const asArguments = (flags: object) =>
  Object.fromEntries(Object.entries(flags).map(([flag, value]) => [snakeCase(flag), value]));
