import * as Args from "@effect/cli/Args"
import * as Effect from "effect/Effect"
import * as Predicate from "effect/Predicate"
import { text } from "node:stream/consumers"
import type { RunOptions } from "../../../services/Agent.ts"
import { newId } from "../../../services/Id.ts"
import { command } from "../command.ts"
import { Failed, UsageError } from "../failures.ts"
import { withFront } from "../attach.ts"
import { callerFrom } from "../host.ts"
import { caller, json, model, optionalText } from "../options.ts"
import { note, print, printJson } from "../output.ts"
import { showProgress } from "../progress.ts"

const prompt = Args.text({ name: "PROMPT" }).pipe(Args.withDescription("The task, or - to read it from stdin."))

const schema = optionalText("schema", "A file with the JSON Schema that the answer must fit.")

const maxSchemaMiB = 1

const readSchema = (file: string) =>
  Effect.promise(() => import("../namedJson.ts")).pipe(
    Effect.flatMap(({ namedJson }) => namedJson(file, maxSchemaMiB)),
    Effect.filterOrFail(
      Predicate.isRecord,
      () => new UsageError({ message: `The schema ${file} must hold one JSON object.` }),
    ),
  )

export default command(
  "Give the agent one task, and print its answer",
  { prompt, ...model, ...caller, schema, json },
  Effect.fnUntraced(function* (flags) {
    const { session = newId("s"), baseUrl } = flags
    const task = flags.prompt === "-" ? yield* Effect.promise(() => text(process.stdin)) : flags.prompt
    const isStreamed = process.stdout.isTTY && !flags.json && flags.schema === undefined
    const show = showProgress(isStreamed)
    const options: RunOptions = {
      ...(yield* callerFrom(flags)),
      session,
      asBefore: flags.session !== undefined,
      baseUrl,
      model: flags.model,
      schema: flags.schema === undefined ? undefined : yield* readSchema(flags.schema),
      awaitChildren: true,
      onEvent: (event) => (event.type === "started" ? note(`session ${session} on ${event.model}`) : show(event)),
    }
    const answer = yield* withFront({ session, yes: flags.yes }, (front) => front.run(task, options))

    if (flags.json) yield* printJson(answer)
    else if (!isStreamed) yield* print(answer.text)
    if (answer.stop === "completed") return
    const why = isStreamed && answer.text.startsWith("Stopped") ? answer.text : `The turn ended early (${answer.stop}).`
    yield* new Failed({ message: `${why} Continue it with --session ${session}` })
  }),
)
