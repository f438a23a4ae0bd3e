import * as Effect from "effect/Effect"
import type { Cluster } from "../../layers/cluster/Cluster.ts"
import { makeBell } from "../../layers/schedules/bell.ts"
import { Agents } from "../../services/Agents.ts"
import { Jobs } from "../../services/Jobs.ts"
import { Sessions } from "../../services/Sessions.ts"
import { registerRuns } from "../actors/sop/SopEngine.ts"
import type { Resident } from "./Daemon.ts"

/** Takes up what a node leaves behind when it goes: its runs, its subagents, its jobs and its sessions' mail. */
const succession = ({ departure }: Cluster["Type"]): Resident => ({
  name: "cluster",
  actsAlone: true,
  run: Effect.fnUntraced(function* () {
    const { latch: schedules } = yield* makeBell
    for (;;) {
      yield* Effect.timeoutOption(departure.await, "1 minute")
      yield* departure.close
      yield* schedules.open
      yield* (yield* Agents).recover()
      yield* (yield* Jobs).recover()
      yield* (yield* Sessions).recover()
    }
  }),
})

/** Gives the residents that only a node has. It may be given a procedure's run without having started one. */
export const joinAsNode = (cluster: Cluster["Type"]) => Effect.as(registerRuns, [succession(cluster)])
