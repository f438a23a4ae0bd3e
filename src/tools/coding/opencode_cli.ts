import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { opencodeConfig } from "../../../services/config/coding.ts"
import * as Tool from "../../tool/Tool.ts"
import { answerOf, declared, handOver, needs, taskFields } from "./handOver.ts"
import { opencode } from "./programs.ts"

/** Without `--auto` it gives up at the first thing that it would ask about. */
const argumentsFor = (isConfined: boolean) => (isConfined ? ["run", "--auto"] : ["run"])

export default Tool.make({
  ...declared("opencode_cli", opencode),
  description: "Hand a coding task to OpenCode, and get its answer.",
  input: Schema.Struct(taskFields),
  needs,
  run: (task) => Effect.map(handOver(opencode, opencodeConfig, task, argumentsFor), answerOf),
})
