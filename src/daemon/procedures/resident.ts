import * as Effect from "effect/Effect"
import * as FiberMap from "effect/FiberMap"
import { schedulerConfig } from "../../../services/config/scheduler.ts"
import { sopConfig } from "../../../services/config/sop.ts"
import { ConfigGeneration } from "../../../services/ConfigGeneration.ts"
import { SopStore } from "../../../services/SopStore.ts"
import { Daemon, type Resident } from "../Daemon.ts"
import { carryOn, isAdrift } from "./launch.ts"
import { isOutOfReach } from "./trust.ts"

const rereadEvery = "3 seconds"

const isFedHere = ({ type }: { readonly type: string }) => type === "cron" || type === "filesystem"

/** Takes up the runs that a stopped process left, and feeds the library's cron and file triggers. */
export const procedures: Resident = {
  name: "procedures",
  actsAlone: true,
  isSingleton: true,
  run: Effect.fnUntraced(function* (report) {
    const [store, config, { home }] = [yield* SopStore, yield* ConfigGeneration, yield* Daemon]
    yield* Effect.forEach((yield* store.list({ isActive: true, limit: 10_000 })).filter(isAdrift), carryOn)
    const feeding = yield* FiberMap.make<string>()
    const faults = new Map<string, string>()

    const follow = Effect.gen(function* () {
      const generation = yield* config.current()
      const [settings, scheduler] = [sopConfig.of(generation), schedulerConfig.of(generation)]
      const fed = (yield* store.folders(settings)).filter(({ sop }) => sop?.triggers.some(isFedHere))
      // Asking for the host's zone loads 8 MB of locale data.
      const zone =
        fed.length === 0 ? "UTC" : (scheduler.timezone ?? new Intl.DateTimeFormat().resolvedOptions().timeZone)
      const setting = { home, workspace: settings.workspace, zone, minIntervalSecs: scheduler.min_interval_secs }
      // An event starts every procedure that it matches, so one that is exposed holds back all.
      const exposed = fed.find(({ folder }) => !isOutOfReach(home, generation, folder))
      if (exposed) {
        const advice = "Keep it in the home, or list its folder in security.protected_paths."
        faults.set("", `No cron or file trigger is fed, since a tool could rewrite ${exposed.name}. ${advice}`)
      }
      const wanted = new Map(
        (exposed ? [] : fed)
          .flatMap(({ sop }) => sop?.triggers.filter(isFedHere) ?? [])
          .map(({ type, expression, path }) => ({ type, text: String(expression ?? path) }))
          .map((trigger) => [JSON.stringify([trigger, setting]), trigger]),
      )
      for (const [key] of feeding) if (!wanted.has(key)) yield* FiberMap.remove(feeding, key)
      report(
        faults.size > 0
          ? { state: "failing", detail: [...faults.values()].join(" ") }
          : { state: wanted.size > 0 ? "ok" : "off" },
      )
      faults.clear()
      for (const [key, { type, text }] of wanted) {
        if (FiberMap.unsafeHas(feeding, key)) continue
        const { onCron, onFiles } = yield* Effect.promise(() => import("./sources.ts"))
        const feed = Effect.gen(function* () {
          yield* type === "cron" ? onCron(text, setting) : onFiles(text, setting)
        }).pipe(Effect.catchAll(({ message }) => Effect.sync(() => faults.set(key, `Trigger "${text}": ${message}`))))
        yield* FiberMap.run(feeding, key, feed)
      }
    })
    return yield* Effect.forever(Effect.andThen(follow, Effect.sleep(rereadEvery)))
  }, Effect.scoped),
}
