#!/usr/bin/env node
import module from "node:module";

// Node 22 and later keep compiled code between starts, which only helps what is imported afterwards.
(module as { enableCompileCache?(): unknown }).enableCompileCache?.();
await import("./program.ts");
