import * as Args from "@effect/cli/Args"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Redacted from "effect/Redacted"
import { text } from "node:stream/consumers"
import { minSecretLength } from "../../../layers/secrets/Redactor.ts"
import { make } from "../../../layers/secrets/Secrets.ts"
import { inHome } from "../../../layers/secrets/vault.ts"
import { readUnseen } from "../ask.ts"
import { command, type Group } from "../command.ts"
import { Failed, UsageError } from "../failures.ts"
import { homeDirectory } from "../home.ts"
import { json } from "../options.ts"
import { note, report } from "../output.ts"

const name = Args.text({ name: "NAME" })

/** It needs no config, so that a broken one does not stand in its way. */
const store = () => make(inHome(homeDirectory()), {}, () => {})

const set = command(
  "Store a secret encrypted. Without VALUE, it is typed unseen or piped in",
  { name, value: Args.optional(Args.text({ name: "VALUE" })) },
  (flags) =>
    Effect.gen(function* () {
      const asked = process.stdin.isTTY ? readUnseen("Value (not shown): ") : Effect.promise(() => text(process.stdin))
      const value = (yield* Effect.orElse(flags.value, () => asked)).trim()
      if (/[\0\uFFFD]/.test(value))
        return yield* new UsageError({ message: "The value is not UTF-8 text. Convert it first." })
      yield* Effect.mapError(store().set(flags.name, Redacted.make(value)), (error) =>
        error.reason === "invalid" ? new UsageError({ message: error.message }) : error,
      )
      note(`Stored ${flags.name}. In the config, "\${${flags.name}}" stands for it.`)
      if (Option.isSome(flags.value))
        note("Your shell's history may hold the value. Leave it out to be asked.", "yellow")
      if (process.env[flags.name]) note(`The environment variable ${flags.name} is set too, and comes first.`, "yellow")
      if (value.length < minSecretLength)
        note(`It is too short to mask: that takes ${minSecretLength} characters.`, "yellow")
    }),
)

const list = command("List the names of stored secrets; values are never printed", { json }, (flags) =>
  Effect.flatMap(store().list(), (names) =>
    report(flags.json, names, () => names.join("\n") || "No secret is stored."),
  ),
)

const remove = command("Remove a stored secret", { name }, (flags) =>
  Effect.flatMap(store().remove(flags.name), (wasStored) =>
    wasStored
      ? Effect.sync(() => note(`Removed ${flags.name}.`))
      : new Failed({ message: 'No secret has that name. See "chela secrets list".' }),
  ),
)

export default { commands: { set, list, remove }, byDefault: "list" } satisfies Group
