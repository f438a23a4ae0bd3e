#!/usr/bin/env node
import module from "node:module"
import { cacheCompiledCode } from "./compileCache.ts"

const args = process.argv.slice(2)
const { enableCompileCache } = module as { enableCompileCache?: () => void }
if (enableCompileCache) enableCompileCache()
else cacheCompiledCode(import.meta.dirname, /^[a-z]{1,20}$/.exec(args[0] ?? "")?.[0] ?? "other")

void import("./main.ts").then(({ main }) => main(args))
