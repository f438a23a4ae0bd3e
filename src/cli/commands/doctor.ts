import * as Cause from "effect/Cause"
import * as Effect from "effect/Effect"
import { configPath, load } from "../../../layers/config/file.ts"
import { messageOf } from "../../../services/causes.ts"
import { ConfigGeneration } from "../../../services/ConfigGeneration.ts"
import { asCaller } from "../../testing/runTool.ts"
import { command } from "../command.ts"
import { fail, type Finding, ok } from "../doctor/Check.ts"
import { checks } from "../doctor/checks.ts"
import { Failed } from "../failures.ts"
import { homeDirectory } from "../home.ts"
import { host } from "../host.ts"
import { flag, json } from "../options.ts"
import { report } from "../output.ts"

interface Row {
  readonly check: string
  readonly status: Finding["status"] | "fixed"
  readonly message: string
  readonly fixable: boolean
}

const rowsOf = <R>(check: string, found: Effect.Effect<ReadonlyArray<Finding>, unknown, R>, mends: boolean) =>
  Effect.flatMap(
    found,
    Effect.forEach(({ status, message, fix }): Effect.Effect<Row, unknown> => {
      const row = { check, status, message, fixable: fix !== undefined }
      return mends && fix ? Effect.as(fix, { ...row, status: "fixed" }) : Effect.succeed(row)
    }),
  ).pipe(Effect.catchAllCause(failed(check)))

const failed = (check: string) => (cause: Cause.Cause<unknown>) =>
  Effect.succeed(
    messageOf(Cause.squash(cause))
      .split("\n")
      .map((message): Row => ({ check, ...fail(message), fixable: false })),
  )

const parameters = {
  fix: flag("fix", "Mend what can be mended safely."),
  online: flag("online", "Also send the model one short request."),
  json,
}

export default command("Check the config, storage, model, sandbox, tools and daemon", parameters, (flags) =>
  Effect.gen(function* () {
    const home = homeDirectory()
    const path = configPath(home)
    const config = yield* rowsOf("config", Effect.as(load(path), [ok(`${path} is valid.`)]), false)
    const all = Effect.gen(function* () {
      const generation = yield* (yield* ConfigGeneration).current()
      const each = Effect.forEach(Object.entries(checks), ([name, check]) =>
        rowsOf(
          name,
          Effect.suspend(() => check({ home, generation, online: flags.online })),
          flags.fix,
        ),
      )
      return (yield* asCaller(each, { config: generation.values, workspace: process.cwd() })).flat()
    })
    // With a broken config, the other checks would only describe the defaults.
    const rest =
      config[0]?.status === "ok" ? yield* Effect.catchAllCause(Effect.provide(all, host(home)), failed("start")) : []
    const rows = [...config, ...rest]
    const lines = rows.map(({ status, check, message, fixable }) => {
      const advice = fixable && status !== "fixed" ? ' "chela doctor --fix" mends this.' : ""
      return `${status.padEnd(6)}${check.padEnd(13)}${message}${advice}`
    })
    yield* report(flags.json, rows, () => lines.join("\n"))
    if (rows.some(({ status }) => status === "fail")) yield* new Failed({ message: "" })
  }),
)
