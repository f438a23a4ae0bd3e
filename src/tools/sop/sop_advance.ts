import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { SopEngine } from "../../../services/SopEngine.ts"
import { Text } from "../../tool/input.ts"
import * as Tool from "../../tool/Tool.ts"
import { gates, reportOf, timeoutMs } from "./shared.ts"

export default Tool.make({
  name: "sop_advance",
  description: "Report the step that you were given, and get the next.",
  input: Schema.Struct({
    run_id: Text,
    status: Schema.Literal("completed", "failed", "skipped"),
    output: Schema.String,
  }),
  needs: [SopEngine],
  gates,
  timeoutMs,
  repeatable: true,
  run: ({ run_id, status, output }) =>
    Effect.flatMap(SopEngine, (engine) => Effect.map(engine.advance(run_id, status, output), reportOf)),
})
