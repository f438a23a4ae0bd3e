import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { mkdirSync, readdirSync, rmSync, statSync } from "node:fs"
import { join } from "node:path"
import { newId } from "../../services/Id.ts"
import { StoreError } from "../../services/StoreError.ts"
import { isLocked, lockFile } from "../fileLock.ts"
import { Home } from "../Home.ts"

/** Tells which of the runtimes that share a home are still alive. */
export class Presence extends Context.Tag("chela/Presence")<
  Presence,
  {
    readonly self: string
    readonly isAlive: (runtime: string) => boolean
    /** How long a session that has been passed to this runtime may still seem to be another's. */
    readonly handOverMs?: number
  }
>() {}

/** A younger file may belong to a runtime that has yet to lock it. */
const staleAfterMs = 60_000

const sweep = (folder: string) => {
  for (const name of readdirSync(folder)) {
    const path = join(folder, name)
    const age = Date.now() - (statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? Infinity)
    if (age > staleAfterMs && !isLocked(path)) rmSync(path, { force: true })
  }
}

export const layer: Layer.Layer<Presence, StoreError, Home> = Layer.scoped(
  Presence,
  Effect.gen(function* () {
    const { directory } = yield* Home
    const self = newId(String(process.pid))
    if (directory === undefined) return { self, isAlive: (runtime) => runtime === self }
    const folder = join(directory, "locks")
    yield* Effect.acquireRelease(
      Effect.try({
        try: () => {
          mkdirSync(folder, { recursive: true, mode: 0o700 })
          sweep(folder)
          return lockFile(join(folder, self), { timeout: 1000 })
        },
        catch: (cause) =>
          new StoreError({ message: `The home ${directory} must be a writable folder: ${String(cause)}` }),
      }),
      (file) =>
        Effect.sync(() => {
          file.close()
          rmSync(join(folder, self), { force: true })
        }),
    )
    return { self, isAlive: (runtime) => runtime === self || isLocked(join(folder, runtime)) }
  }),
)
