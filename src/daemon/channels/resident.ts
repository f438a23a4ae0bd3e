import * as Effect from "effect/Effect"
import { ConfigGeneration } from "../../../services/ConfigGeneration.ts"
import type { Resident } from "../Daemon.ts"

export const channels: Resident = {
  name: "channels",
  actsAlone: true,
  run: Effect.fnUntraced(function* (report) {
    const config = yield* ConfigGeneration
    while (Object.keys((yield* config.current()).values["channels"] ?? {}).length === 0) {
      report({ state: "off" })
      yield* Effect.sleep("1 second")
    }
    report({ state: "ok" })
    const { serveChannels } = yield* Effect.promise(() => import("./serve.ts"))
    return yield* serveChannels
  }),
}
