import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import { existsSync } from "node:fs"
import { configPath } from "../../../layers/config/file.ts"
import { save } from "../../../layers/config/save.ts"
import { configVersion } from "../../../layers/config/validate.ts"
import { ConfigGeneration } from "../../../services/ConfigGeneration.ts"
import { Models } from "../../../services/Models.ts"
import { command } from "../command.ts"
import { UsageError } from "../failures.ts"
import { homeDirectory } from "../home.ts"
import { host } from "../host.ts"
import { model } from "../options.ts"
import { print } from "../output.ts"

const preamble = `# Chela's settings. Every key is optional: "chela config keys" lists them with their defaults.
# Keep keys and passwords out of this file: see "chela secrets set".
version = ${configVersion}
`

const nextStep = Effect.gen(function* () {
  const generation = yield* (yield* ConfigGeneration).current()
  return yield* Effect.match((yield* Models).resolve({}, generation), {
    onSuccess: ({ name }) => `The model is ${name}. Next: chela chat`,
    onFailure: ({ message }) => message,
  })
})

export default command(
  "Create the home and its config; what is there is kept",
  { model: model.model, baseUrl: model.baseUrl },
  (flags) =>
    Effect.gen(function* () {
      const provider = /^([^/]+)\/./.exec(flags.model ?? "")?.[1]
      if (provider === undefined && (flags.model ?? flags.baseUrl) !== undefined) {
        return yield* new UsageError({ message: "Name the model as --model PROVIDER/ID." })
      }
      if (flags.baseUrl !== undefined && !/^https?:$/.test(URL.parse(flags.baseUrl)?.protocol ?? "")) {
        return yield* new UsageError({ message: "--base-url must start with http:// or https://." })
      }
      const path = configPath(homeDirectory())
      const edits = [
        { key: ["models", "main"], value: flags.model },
        { key: ["models", "providers", provider ?? "", "base_url"], value: flags.baseUrl },
      ].filter(({ value }) => value !== undefined)
      const verb = !existsSync(path) ? "Created" : edits.length > 0 ? "Updated" : "Kept"
      yield* save(path, () => Either.right(edits), preamble)
      yield* print(`${verb} ${path}.\n${yield* Effect.provide(nextStep, host())}`)
    }),
)
