import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { AgentConfig } from "../../../services/AgentConfig.ts"
import { browserDelegateConfig } from "../../../services/config/browser.ts"
import { Exec } from "../../../services/Exec.ts"
import { Http } from "../../../services/Http.ts"
import { Secrets } from "../../../services/Secrets.ts"
import { Text } from "../../tool/input.ts"
import { processResult } from "../../tool/processResult.ts"
import * as Tool from "../../tool/Tool.ts"
import { ownDeadlineMs, reveal, settingsOf } from "../kit/settings.ts"

const formats = {
  text: "Answer in plain text.",
  json: "Answer with JSON alone.",
  summary: "Answer with a short summary.",
}

export default Tool.make({
  name: "browser_delegate",
  description: "Hand a whole task on the web to another agent that has its own browser.",
  input: Schema.Struct({
    task: Text,
    url: Schema.optional(Text),
    extract_format: Schema.optional(Schema.Literal("text", "json", "summary")),
  }),
  needs: [AgentConfig, Exec, Http, Secrets],
  gates: [{ key: "browser_delegate.enabled" }, { key: "browser_delegate.command" }],
  consent: ({ task }) => `Let another agent browse, outside the address guard, to do this: ${task}`,
  timeoutMs: ownDeadlineMs,
  run: ({ task, url, extract_format = "text" }) =>
    Effect.gen(function* () {
      const config = yield* settingsOf(browserDelegateConfig)
      const [program = "", ...args] = config.command
      for (const link of [...(url ? [url] : []), ...(task.match(/https?:\/\/[^\s"'<>]*[\w/]/g) ?? [])]) {
        yield* (yield* Http).vet(link, { domains: config })
      }
      const env = yield* Effect.all(
        Object.fromEntries(config.env_passthrough.map((name) => [name, reveal(`\${${name}}`)])),
      )
      const stdin = [url && `Start at ${url}`, task, formats[extract_format]].filter(Boolean).join("\n\n")
      const timeoutMs = config.timeout_secs * 1000
      return processResult(yield* (yield* Exec).run({ argv: [program, ...args], stdin, env, timeoutMs }))
    }),
})
