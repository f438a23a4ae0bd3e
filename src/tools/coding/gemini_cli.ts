import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { geminiConfig } from "../../../services/config/coding.ts"
import * as Tool from "../../tool/Tool.ts"
import { answerOf, declared, handOver, needs, taskFields } from "./handOver.ts"
import { gemini } from "./programs.ts"

/** Nobody can answer its questions, so what is not approved here is refused. With no sandbox, that is commands. */
const argumentsFor = (isConfined: boolean) =>
  isConfined ? ["--approval-mode=yolo", "--skip-trust"] : ["--approval-mode=auto_edit"]

export default Tool.make({
  ...declared("gemini_cli", gemini),
  description: "Hand a coding task to Gemini CLI, and get its answer.",
  input: Schema.Struct(taskFields),
  needs,
  run: (task) => Effect.map(handOver(gemini, geminiConfig, task, argumentsFor), answerOf),
})
