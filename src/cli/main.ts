#!/usr/bin/env node
import module from "node:module";

// Node 22 and later keep compiled code between starts, which only helps what is imported afterwards.
(module as { enableCompileCache?(): unknown }).enableCompileCache?.();

// The two ways in which hosts start the server need no command-line parser.
const [flag, config, ...rest] = process.argv.slice(2);
const isHostLaunch = flag === undefined || (flag === "--config" && config && rest.length === 0);
if (isHostLaunch) await (await import("./serve-stdio.ts")).serveStdio({ config });
else await import("./program.ts");
