import * as Effect from "effect/Effect"
import { daemonConfig } from "../../services/config/daemon.ts"
import { ConfigGeneration } from "../../services/ConfigGeneration.ts"
import { Daemon, type Resident } from "./Daemon.ts"

export const traces: Resident = {
  name: "traces",
  actsAlone: false,
  run: Effect.fnUntraced(function* (report) {
    const { otlp_endpoint } = daemonConfig.of(yield* (yield* ConfigGeneration).current())
    if (otlp_endpoint === undefined) return report({ state: "off" })
    const { spansTo } = yield* Effect.promise(() => import("./spans.ts"))
    ;(yield* Daemon).observers.add(yield* spansTo(otlp_endpoint))
  }),
}
