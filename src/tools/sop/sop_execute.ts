import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { SopEngine } from "../../../services/SopEngine.ts"
import { described, Text } from "../../tool/input.ts"
import * as Tool from "../../tool/Tool.ts"
import { gates, reportOf, timeoutMs } from "./shared.ts"

export default Tool.make({
  name: "sop_execute",
  description: "Start a procedure. Gives the run's id and the first step to do, or the gate that it waits at.",
  input: Schema.Struct({ name: Text, payload: Schema.optional(described(Schema.String, "JSON")) }),
  needs: [SopEngine],
  gates,
  timeoutMs,
  run: (start) =>
    Effect.flatMap(SopEngine, (engine) => Effect.map(engine.start({ ...start, worker: "caller" }), reportOf)),
})
