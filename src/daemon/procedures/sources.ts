import { watch } from "chokidar"
import * as Clock from "effect/Clock"
import * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import * as Queue from "effect/Queue"
import { basename, extname, resolve } from "node:path"
import picomatch from "picomatch"
import { expandHome } from "../../../layers/paths.ts"
import { nextAfter, whenOf } from "../../../layers/schedules/when.ts"
import { newId } from "../../../services/Id.ts"
import { SopError } from "../../../services/Sop.ts"
import { launch } from "./launch.ts"

export interface Setting {
  readonly home: string
  readonly workspace: string | undefined
  readonly zone: string
  readonly minIntervalSecs: number
}

export const onCron = Effect.fnUntraced(function* (expression: string, { workspace, zone, minIntervalSecs }: Setting) {
  const when = yield* whenOf({ cron: expression }, zone, yield* Clock.currentTimeMillis, minIntervalSecs)
  for (;;) {
    const due = nextAfter(when, yield* Clock.currentTimeMillis)
    if (due === undefined) return
    // Timers stand still while a machine sleeps, so the clock is read again each minute.
    for (let left; (left = due - (yield* Clock.currentTimeMillis)) > 0;) yield* Effect.sleep(Math.min(left, 60_000))
    yield* launch({ type: "cron", expression, key: `cron ${due}` }, { workspace }, 0)
  }
})

const changes: Readonly<Record<string, string>> = { add: "created", change: "modified", unlink: "deleted" }

/** Changes wait their turn, so that files that arrive together each get a run. */
export const onFiles = Effect.fnUntraced(function* (watched: string, { home, workspace }: Setting) {
  const { base, glob } = picomatch.scan(expandHome(watched))
  const root = resolve(workspace ?? home, base)
  const matches = picomatch(glob || "**")
  const seen = yield* Queue.unbounded<{ readonly event: string; readonly path: string } | SopError>()
  yield* Effect.acquireRelease(
    Effect.sync(() =>
      watch(root, { ignoreInitial: true, followSymlinks: false, awaitWriteFinish: { stabilityThreshold: 1000 } })
        .on("all", (change, path) => {
          const event = changes[change]
          if (event && (path === root || matches(path.slice(root.length + 1)))) seen.unsafeOffer({ event, path })
        })
        .on("error", (cause) => seen.unsafeOffer(new SopError({ message: String(cause) }))),
    ),
    (watcher) => Effect.promise(() => watcher.close()),
  )
  for (;;) {
    const next = yield* seen
    if (next instanceof SopError) return yield* next
    const payload = JSON.stringify({ ...next, file_name: basename(next.path), extension: extname(next.path).slice(1) })
    const event = { type: "filesystem", watched, change: next.event, payload, key: newId("file") } as const
    yield* launch(event, { workspace }, Duration.infinity)
  }
}, Effect.scoped)
