#!/usr/bin/env node
import module from "node:module"

// Node 22 and later can keep compiled code between runs.
;(module as { enableCompileCache?: () => void }).enableCompileCache?.()

const { main } = await import("./main.ts")
main(process.argv.slice(2))
