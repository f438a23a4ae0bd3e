// Preloaded into the daemon. On SIGUSR2 it collects garbage, and writes the heap's size and the count of live fibers.
const { renameSync, writeFileSync } = require("node:fs")
const { setFlagsFromString } = require("node:v8")
const { runInNewContext } = require("node:vm")

const withDescendants = (fibers) =>
  [...(fibers ?? [])].reduce((sum, each) => sum + 1 + withDescendants(each._children), 0)

process.on("SIGUSR2", () => {
  setFlagsFromString("--expose-gc")
  runInNewContext("gc")()
  const { roots } = globalThis["effect/GlobalValue"].get(Symbol.for("effect/FiberScope/Global"))
  const path = process.env.CHELA_PROBE
  writeFileSync(`${path}.new`, JSON.stringify({ heap: process.memoryUsage().heapUsed, fibers: withDescendants(roots) }))
  renameSync(`${path}.new`, path)
})
