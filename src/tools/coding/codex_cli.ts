import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { codexConfig } from "../../../services/config/coding.ts"
import * as Tool from "../../tool/Tool.ts"
import { answerOf, declared, handOver, needs, taskFields } from "./handOver.ts"
import { codex } from "./programs.ts"

/** Sandboxes do not nest everywhere, so Codex uses its own only where Chela has none. */
const argumentsFor = (isConfined: boolean) => [
  "exec",
  "--color=never",
  "--skip-git-repo-check",
  `--sandbox=${isConfined ? "danger-full-access" : "workspace-write"}`,
]

export default Tool.make({
  ...declared("codex_cli", codex),
  description: "Hand a coding task to OpenAI Codex, and get its answer.",
  input: Schema.Struct(taskFields),
  needs,
  run: (task) => Effect.map(handOver(codex, codexConfig, task, argumentsFor), answerOf),
})
