import * as Effect from "effect/Effect"
import { whyPaused } from "../../../layers/backup/paused.ts"
import { findDaemon } from "../../../layers/daemon/address.ts"
import { storeOf } from "../../../layers/schedules/tables.ts"
import { Database } from "../../../layers/stores/Database.ts"
import { version } from "../../../layers/version.ts"
import { channelNames, channelsConfig } from "../../../services/config/channels.ts"
import type { Generation } from "../../../services/config/Section.ts"
import { sopConfig } from "../../../services/config/sop.ts"
import { SopStore } from "../../../services/SopStore.ts"
import type { Status } from "../../gateway/parts/status.ts"
import { call } from "../daemon/client.ts"
import { Failed } from "../failures.ts"
import { type Check, fail, ok, orOk, warn } from "./Check.ts"

/** What in this home does nothing without a daemon. */
const dependants = Effect.fnUntraced(function* (generation: Generation) {
  const { read } = storeOf(yield* Database)
  const any = (rows: string) => Effect.map(read(`SELECT 1 FROM ${rows} LIMIT 1`), ({ length }) => length > 0)
  const library = yield* (yield* SopStore).folders(sopConfig.of(generation))
  return [
    (yield* any("schedules WHERE next_at IS NOT NULL")) && "schedules",
    (yield* any("webhooks")) && "webhooks",
    channelNames.some((name) => channelsConfig.of(generation)[name]) && "channels",
    library.some(({ sop }) => sop?.triggers.some(({ type }) => type !== "manual")) && "triggers",
  ].filter(Boolean)
})

export const daemon: Check = Effect.fnUntraced(function* ({ home, generation }) {
  const why = whyPaused(home)
  const paused = why ? [warn(why)] : []
  const found = findDaemon(home)
  if (!found) {
    const idle = (yield* dependants(generation)).join(", ")
    const finding = idle
      ? warn(`It is not running, and the home's ${idle} need it. Run "chela daemon start".`)
      : ok("It is not running, and nothing needs it.")
    return [finding, ...paused]
  }
  const { residents } = yield* Effect.timeoutFail(call<Status>(found, "GET", "/api/health"), {
    duration: "5 seconds",
    onTimeout: () => new Failed({ message: `Process ${found.pid} does not answer at ${found.url}.` }),
  })
  const faults = Object.entries(residents).flatMap(([name, { state, detail }]) =>
    state === "failing" ? fail(`${name}: ${detail}`) : [],
  )
  const stale = found.version === version ? [] : [warn(`It runs version ${found.version}. Stop and start it.`)]
  return orOk([...faults, ...stale, ...paused], `It is running at ${found.url}.`)
})
