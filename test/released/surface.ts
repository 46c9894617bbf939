import { SETTINGS } from "../../src/config/schema.ts";
import { PROFILE_NAMES } from "../../src/simulator/index.ts";
import { openDesk } from "../support/desk.ts";
import { run } from "../support/program.ts";
import { tour } from "../support/tour.ts";

/** Objects whose keys are data, such as field names and incident numbers, and not part of the interface. */
const KEYED_BY_DATA = /(labels(\.\*)?|\.incidents|\.values|\.details)$/;

/** Every key in a result with the type of its value, such as `get_incident._slas[].breached: boolean`. */
function keysOf(path, value) {
  if (value === null) return [];
  if (Array.isArray(value)) return [`${path}: array`, ...value.flatMap((item) => keysOf(`${path}[]`, item))];
  if (typeof value !== "object") return [`${path}: ${typeof value}`];
  return Object.entries(value).flatMap(([key, inner]) =>
    keysOf(`${path}.${KEYED_BY_DATA.test(path) ? "*" : key}`, inner),
  );
}

const flagsIn = (help) => help.match(/(?<=^ {2}(?:-\w, )?)--[\w-]+(?: [<[])?/gm) ?? [];

async function commands() {
  const { stdout: help } = await run(["--help"]);
  const names = help.split("Commands:")[1].match(/(?<=^ {2})[a-z]+/gm);
  const own = names.map(async (name) => [
    name,
    ...flagsIn((await run([name, "--help"])).stdout).map((flag) => `${name} ${flag}`),
  ]);
  return [...flagsIn(help), ...(await Promise.all(own)).flat()];
}

/** What a program can rely on, read from the running product. `13384e5.json` is its documented part at that commit. */
export async function surface() {
  const { client, tools } = await openDesk();
  const tours = await Promise.all(PROFILE_NAMES.map(tour));
  const stops = tours.flatMap(({ stops }) => stops);
  const withoutDescription = ([name, { description: _, ...schema }]) => [name, schema];
  return {
    tools: Object.fromEntries(
      tools.map(({ name, inputSchema: { properties, required = [] }, outputSchema }) => [
        name,
        {
          arguments: Object.fromEntries(Object.entries(properties).map(withoutDescription)),
          required,
          alwaysGives: outputSchema.required,
        },
      ]),
    ),
    resultKeys: [...new Set(stops.flatMap(({ tool, data }) => (data ? keysOf(tool, data) : [])))].sort(),
    prompts: (await client.listPrompts()).prompts.flatMap(({ name, arguments: given }) =>
      given.map((argument) => `${name} ${argument.name}`),
    ),
    resources: (await client.listResourceTemplates()).resourceTemplates.map(({ uriTemplate }) => uriTemplate),
    settings: Object.entries(SETTINGS).map(([name, setting]) => `${name}=${setting.default ?? ""}`),
    commands: await commands(),
  };
}
