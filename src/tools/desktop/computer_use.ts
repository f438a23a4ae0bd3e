import * as Effect from "effect/Effect"
import { Desktop } from "../../../services/Desktop.ts"
import * as Tool from "../../tool/Tool.ts"
import { computerUse } from "./computerUse.ts"

export default Tool.make({
  ...computerUse,
  needs: [Desktop],
  gates: [{ key: "computer_use.enabled" }],
  run: (call) => Effect.flatMap(Desktop, (desktop) => Effect.flatMap(desktop.host(), call.run)),
})
