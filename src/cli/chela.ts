#!/usr/bin/env node
import module from "node:module"
import { cacheCompiledCode, cacheFolder } from "./compileCache.ts"

const args = process.argv.slice(2)
// Help runs so little of a command that it would leave a poor cache for it.
const command = args.some((arg) => /^(--help|-h)$/.test(arg)) ? undefined : /^[a-z]{1,20}$/.exec(args[0] ?? "")?.[0]
const { enableCompileCache } = module as { enableCompileCache?: (folder: string) => void }
// Node's own choice of folder is under /tmp, where a sandboxed command could plant code for the next start.
if (enableCompileCache) enableCompileCache(cacheFolder(import.meta.dirname))
else cacheCompiledCode(import.meta.dirname, command ?? "help")

void import("./main.ts").then(({ main }) => main(args))
