import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { HomeData } from "../../../services/HomeData.ts"
import { described, Text } from "../../tool/input.ts"
import * as Tool from "../../tool/Tool.ts"

const Input = Schema.Struct({
  command: Schema.Literal("create", "list", "verify", "restore"),
  backup_name: Schema.optional(Text),
  confirm: Schema.optional(described(Schema.Boolean, "Without it, restore only says what it would do")),
})

const restores = ({ command, confirm }: typeof Input.Type) => command === "restore" && confirm === true
const consequence = "replaces the config, sessions, memories and files of the whole home, after saving them"

export default Tool.make({
  name: "backup",
  description: "Back up the agent's config, sessions and memories, or list, verify or restore a backup.",
  input: Input,
  needs: [HomeData],
  gates: [{ key: "backup.enabled", byDefault: true }],
  readOnly: (input) => input.command !== "create" && !restores(input),
  destructive: restores,
  consent: (input) => (restores(input) ? `Restoring ${input.backup_name} ${consequence}.` : undefined),
  insists: true,
  timeoutMs: 60 * 60 * 1000,
  run: (input) =>
    Effect.gen(function* () {
      const home = yield* HomeData
      const { command, backup_name: name } = input
      if (command === "create") return { data: yield* home.backUp() }
      if (command === "list") return { data: yield* home.backups() }
      if (name === undefined) return yield* Tool.fail(`${command} needs backup_name.`)
      if (restores(input)) {
        const output = `Nothing has changed yet. ${name} is restored when Chela is stopped and started again within the hour.`
        return { output, data: yield* home.requestRestore(name) }
      }
      const preview = command === "restore" ? ` Restoring it ${consequence}. Set confirm to do so.` : ""
      return { output: `${name} is whole.${preview}`, data: yield* home.verify(name) }
    }),
})
