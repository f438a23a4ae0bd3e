import * as Args from "@effect/cli/Args"
import * as Effect from "effect/Effect"
import { text } from "node:stream/consumers"
import { Agent } from "../../../services/Agent.ts"
import { newId } from "../../../services/Id.ts"
import { command } from "../command.ts"
import { Failed } from "../failures.ts"
import { callerFrom, host } from "../host.ts"
import { caller, json, model } from "../options.ts"
import { note, print, printJson } from "../output.ts"
import { showProgress } from "../progress.ts"

const prompt = Args.text({ name: "PROMPT" }).pipe(Args.withDescription("The task, or - to read it from stdin."))

export default command(
  "Give the agent one task, and print its answer",
  { prompt, ...model, ...caller, json },
  Effect.fnUntraced(function* (flags) {
    const { session = newId("s"), baseUrl } = flags
    const task = flags.prompt === "-" ? yield* Effect.promise(() => text(process.stdin)) : flags.prompt
    const isStreamed = process.stdout.isTTY && !flags.json
    const show = showProgress(isStreamed)
    const answer = yield* Agent.run(task, {
      ...(yield* callerFrom(flags)),
      session,
      baseUrl,
      model: flags.model,
      onEvent: (event) => (event.type === "started" ? note(`session ${session} on ${event.model}`) : show(event)),
    }).pipe(Effect.provide(host()))

    if (flags.json) yield* printJson(answer)
    else if (!isStreamed) yield* print(answer.text)
    if (answer.stop === "completed") return
    const why = isStreamed && answer.text.startsWith("Stopped") ? answer.text : `The turn ended early (${answer.stop}).`
    yield* new Failed({ message: `${why} Continue it with --session ${session}` })
  }),
)
