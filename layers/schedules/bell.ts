import * as Effect from "effect/Effect"
import { watch, writeFileSync } from "node:fs"
import { join } from "node:path"
import { daemonFiles } from "../daemon/address.ts"
import { Home } from "../Home.ts"
import { Database } from "../stores/Database.ts"

const latches = new WeakMap<object, Effect.Latch>()
const fileName = "bell"

/** Wakes the runtime that runs schedules, in this process or another, so that it need not poll the store. */
export const makeBell = Effect.gen(function* () {
  const database = yield* Database
  const { directory } = yield* Home
  const folder = directory && daemonFiles(directory).folder
  const latch = latches.get(database) ?? Effect.unsafeMakeLatch()
  latches.set(database, latch)
  // A ring that is lost only delays the work until the next look, within a minute.
  const touch = Effect.ignore(Effect.try(() => folder && writeFileSync(join(folder, fileName), String(Date.now()))))
  const listen = Effect.acquireRelease(
    Effect.try(() =>
      folder ? watch(folder, (_, name) => name === fileName && latch.unsafeOpen()).on("error", () => {}) : undefined,
    ),
    (watcher) => Effect.sync(() => watcher?.close()),
  )
  return { latch, ring: Effect.andThen(latch.open, touch), listen: Effect.ignore(listen) }
})
