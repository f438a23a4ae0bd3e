import { mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs"
import Module, { createRequire } from "node:module"
import { basename, dirname, join } from "node:path"
import { Script } from "node:vm"

/** Reading a cache costs more than compiling a chunk this small. */
const leastChars = 8000

const ignoringFailure = <A>(action: () => A) => {
  try {
    return action()
  } catch {
    return undefined
  }
}

/** A cache is code, so it lives beside the chunks: whoever can write one could as well rewrite the other. */
export const cacheFolder = (folder: string): string => join(folder, ".cache")

/** Keeps V8's compiled form of the chunks in `folder` between runs of one command, as Node 22 does by itself. */
export const cacheCompiledCode = (folder: string, command: string): void => {
  const caches = join(cacheFolder(folder), `${process.version}-${process.arch}`, command)
  const uncached = new Map<string, Script>()
  const { extensions } = createRequire(import.meta.url)
  const loadPlainly = extensions[".js"]

  extensions[".js"] = (module, filename) => {
    const source = dirname(filename) === folder ? readFileSync(filename, "utf8") : ""
    if (source.length < leastChars) return loadPlainly(module, filename)
    const cache = join(caches, basename(filename))
    const cachedData = ignoringFailure(() => readFileSync(cache))
    const script = new Script(Module.wrap(source), { filename, cachedData })
    if (!cachedData || script.cachedDataRejected) uncached.set(cache, script)
    script.runInThisContext()(module.exports, createRequire(filename), module, filename, folder)
  }

  // V8 compiles a function on its first call, so the end of a good run has the most to keep.
  process.on("exit", (code) => {
    if (code !== 0 || uncached.size === 0) return
    ignoringFailure(() => {
      mkdirSync(caches, { recursive: true })
      for (const [cache, script] of uncached) {
        writeFileSync(`${cache}.${process.pid}`, script.createCachedData(), { flush: true })
        renameSync(`${cache}.${process.pid}`, cache)
      }
    })
  })
}
