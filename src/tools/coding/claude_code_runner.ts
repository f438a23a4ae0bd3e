import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { AgentConfig } from "../../../services/AgentConfig.ts"
import { claudeRunnerConfig } from "../../../services/config/coding.ts"
import { Secrets } from "../../../services/Secrets.ts"
import { Terminals } from "../../../services/Terminals.ts"
import * as Tool from "../../tool/Tool.ts"
import { declared, environment, taskFields } from "./handOver.ts"
import { claude } from "./programs.ts"

const common = declared("claude_code_runner", claude)

export default Tool.make({
  ...common,
  description: "Start Claude Code on a task in tmux, for the user to attach to. You get no answer from it.",
  input: Schema.Struct(taskFields),
  needs: [AgentConfig, Secrets, Terminals],
  prerequisites: [...common.prerequisites, { programs: ["tmux"], install: "apt install tmux, or brew install tmux" }],
  run: Effect.fnUntraced(function* ({ prompt, working_directory }) {
    const config = yield* (yield* AgentConfig).get(claudeRunnerConfig)
    const { attach } = yield* (yield* Terminals).open({
      // The label keeps a task such as "update" from being read as a subcommand.
      argv: [claude.name, ...config.extra_args, "--", `Task: ${prompt}`],
      cwd: working_directory,
      env: yield* environment(config.env_passthrough),
      ownFiles: claude.ownFiles,
      lifetimeSecs: config.session_ttl,
    })
    const output = `Claude Code has started, and will be ended in ${config.session_ttl} s. It may be waiting for the user, who can attach with: ${attach}`
    return { output, data: { attach } }
  }),
})
