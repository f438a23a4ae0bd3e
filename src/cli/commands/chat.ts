import * as Effect from "effect/Effect"
import { createInterface } from "node:readline"
import { Agent } from "../../../services/Agent.ts"
import { newId } from "../../../services/Id.ts"
import { hasTerminal, readLine } from "../ask.ts"
import { command } from "../command.ts"
import { exitCodeOf, Failed } from "../failures.ts"
import { callerFrom, host } from "../host.ts"
import { caller, model } from "../options.ts"
import { note, print } from "../output.ts"
import { showProgress } from "../progress.ts"

const pipedLines = (): Effect.Effect<string | undefined> => {
  const lines = createInterface({ input: process.stdin })[Symbol.asyncIterator]()
  return Effect.promise(async () => (await lines.next()).value)
}

export default command(
  "Talk with the agent, one message a line",
  { ...model, ...caller },
  Effect.fnUntraced(function* (flags) {
    const { session = newId("s"), baseUrl } = flags
    const isStreamed = process.stdout.isTTY
    const options = { ...(yield* callerFrom(flags)), session, baseUrl, model: flags.model }
    const nextLine = hasTerminal() ? readLine("\n> ") : pipedLines()
    let anyFailed = false

    const say = (text: string) =>
      Agent.run(text, { ...options, onEvent: showProgress(isStreamed) }).pipe(
        Effect.flatMap((answer) => {
          if (answer.stop !== "completed") note(`The turn ended early (${answer.stop}).`, "yellow")
          return isStreamed && answer.stop === "completed" ? Effect.void : print(answer.text)
        }),
        // A provider that is down for one message is no reason to lose the conversation.
        Effect.catchIf(
          (error) => error._tag === "ModelError" && exitCodeOf(error) === 1,
          ({ message }) => Effect.sync(() => ((anyFailed = true), note(message, "red"))),
        ),
      )

    note(`Session ${session}. Ctrl-D or /exit ends the chat.`)
    yield* Effect.gen(function* () {
      for (let line = yield* nextLine; line !== undefined && line.trim() !== "/exit"; line = yield* nextLine) {
        if (line.trim() !== "") yield* say(line)
      }
    }).pipe(Effect.provide(host()))
    if (anyFailed && !hasTerminal()) yield* new Failed({ message: "" })
  }),
)
