import { statSync } from "node:fs";
import { basename, dirname } from "node:path";
import { Presets, SingleBar } from "cli-progress";
import { expandPath } from "../config/parsers.ts";
import type { Backend } from "../mcp/backend.ts";
import { callFor, readerOf } from "../mcp/requester.ts";
import { Output } from "../output/output.ts";
import { lines, noteLines } from "../output/quoting.ts";
import { print } from "../output/terminal.ts";
import { assertServesAgents } from "../policy/tools.ts";
import { readArguments } from "../tools/arguments.ts";
import { exportIncidentsTool as tool } from "../tools/export-incidents.ts";
import { asArguments } from "./filter-options.ts";

/** With no name, the export gets a dated one. */
function destinationOf(path: string): { folder: string; name?: string } {
  const isFolder = /[/\\]$/.test(path) || statSync(path, { throwIfNoEntry: false })?.isDirectory();
  return isFolder ? { folder: path } : { folder: dirname(path), name: basename(path) };
}

/** A person at a terminal may write wherever they like: EXPORT_DIR confines only the model. */
export async function exportToFile(
  backend: Backend,
  file: string | undefined,
  flags: Record<string, string>,
) {
  assertServesAgents(backend.surface, "export");
  // It draws on stderr, and only on a terminal.
  const bar = new SingleBar(
    { format: "{bar} {value} of {total} incidents", clearOnComplete: true, linewrap: true },
    Presets.shades_classic,
  );
  const progress = (done: number, total: number) => {
    if (!bar.isActive) bar.start(total, done);
    bar.setTotal(total);
    bar.update(done);
  };
  const call = await callFor(await backend.account(), { ...readerOf(backend), progress });
  const { folder, name } = file
    ? destinationOf(expandPath(file))
    : { folder: call.settings.EXPORT_DIR ?? "." };
  const given = readArguments(tool, { ...asArguments(flags), file_name: name }, (warning) =>
    call.warnings.add("assumed", warning),
  );
  call.settings = { ...call.settings, EXPORT_DIR: folder };
  const output = new Output(call);
  const result = await tool.run(given, call, output).finally(() => bar.stop());
  const view = await call.metadata.view();
  const text = await tool.render(await output.result(result), view, given, output);
  print(output.text(lines(noteLines(call.warnings.understood), text)));
}
