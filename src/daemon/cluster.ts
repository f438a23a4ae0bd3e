import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import type { Cluster } from "../../layers/cluster/Cluster.ts"
import { makeBell } from "../../layers/schedules/bell.ts"
import { Presence } from "../../layers/stores/Presence.ts"
import { Sessions } from "../../services/Sessions.ts"
import { SopStore } from "../../services/SopStore.ts"
import { registerRuns } from "../actors/sop/SopEngine.ts"
import type { Resident } from "./Daemon.ts"
import { carryOn, isAdrift } from "./procedures/launch.ts"

/** A run with no holder may be just beginning, so it is taken up only when a process has gone. */
const adoptProcedures = Effect.fnUntraced(function* (isDeparture: boolean) {
  const { isAlive } = yield* Presence
  for (const run of (yield* (yield* SopStore).list({ isActive: true, limit: 10_000 })).filter(isAdrift)) {
    if (run.holder === undefined ? isDeparture : !(yield* isAlive(run.holder))) yield* carryOn(run)
  }
})

/** Takes up the runs and the mail that a process leaves behind when it goes. `recovery` sees to the rest. */
const succession = ({ departure }: Cluster["Type"]): Resident => ({
  name: "cluster",
  actsAlone: true,
  run: Effect.fnUntraced(function* () {
    const { latch: schedules } = yield* makeBell
    for (;;) {
      const isDeparture = Option.isSome(yield* Effect.timeoutOption(departure.await, "1 minute"))
      yield* departure.close
      yield* schedules.open
      yield* adoptProcedures(isDeparture)
      yield* (yield* Sessions).recover()
    }
  }),
})

/** Gives the residents that only a node has. It may be given a procedure's run without having started one. */
export const joinAsNode = (cluster: Cluster["Type"]) => Effect.as(registerRuns, [succession(cluster)])
