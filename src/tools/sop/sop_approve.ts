import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { SopEngine } from "../../../services/SopEngine.ts"
import { Text } from "../../tool/input.ts"
import * as Tool from "../../tool/Tool.ts"
import { gates, reportOf, timeoutMs } from "./shared.ts"

export default Tool.make({
  name: "sop_approve",
  description: "Clear the gate that a run waits at, if the operator lets the agent do so.",
  input: Schema.Struct({ run_id: Text }),
  needs: [SopEngine],
  gates,
  timeoutMs,
  run: ({ run_id }) => Effect.flatMap(SopEngine, (engine) => Effect.map(engine.approve(run_id, {}), reportOf)),
})
