import * as Effect from "effect/Effect"
import { createInterface } from "node:readline"
import { newId } from "../../../services/Id.ts"
import type { AgentEvent } from "../../../services/Turn.ts"
import { hasTerminal, readMessage } from "../ask.ts"
import { command } from "../command.ts"
import { exitCodeOf, Failed, UsageError } from "../failures.ts"
import { withFront } from "../attach.ts"
import type { Front } from "../front.ts"
import { callerFrom } from "../host.ts"
import { caller, flag, model } from "../options.ts"
import { note, print } from "../output.ts"
import { showProgress } from "../progress.ts"

const pipedLines = (): Effect.Effect<string | undefined> => {
  const lines = createInterface({ input: process.stdin })[Symbol.asyncIterator]()
  return Effect.promise(async () => (await lines.next()).value)
}

const hasScreen = () => hasTerminal() && process.stdout.isTTY && process.env["TERM"] !== "dumb"

export default command(
  "Talk with the agent",
  {
    ...model,
    ...caller,
    resume: flag("resume", "Pick a past conversation to go on with."),
    plain: flag("plain", "One message a line and no redrawing, as when piped."),
  },
  Effect.fnUntraced(function* (flags) {
    const { session = newId("s"), baseUrl } = flags
    const isStreamed = process.stdout.isTTY
    const options = {
      ...(yield* callerFrom(flags)),
      session,
      asBefore: true,
      baseUrl,
      model: flags.model,
      awaitChildren: !hasTerminal(),
    }
    if (hasScreen() && !flags.plain) {
      const { chatOnScreen } = yield* Effect.promise(() => import("../chat/chat.ts"))
      return yield* chatOnScreen(options, flags)
    }
    if (flags.resume) return yield* new UsageError({ message: "--resume needs a terminal. Give --session ID." })
    const nextLine = hasTerminal() ? readMessage("\n> ") : pipedLines()
    let anyFailed = false

    // It shows every turn of the session, also one that a job or a subagent starts by ending.
    const progress = showProgress(isStreamed)
    const show = (event: AgentEvent) => {
      progress(event)
      if (event.type !== "answer") return
      const { stop, text } = event.answer
      if (stop !== "completed") note(`The turn ended early (${stop}).`, "yellow")
      if (!isStreamed || stop !== "completed") Effect.runSync(print(text))
    }

    const say = (front: Front, text: string) =>
      front.run(text, options).pipe(
        // A provider that is down for one message is no reason to lose the conversation.
        Effect.catchIf(
          (error) => error._tag === "ModelError" && exitCodeOf(error) === 1,
          ({ message }) =>
            Effect.sync(() => {
              anyFailed = true
              note(message, "red")
            }),
        ),
      )

    note(`Session ${session}. Ctrl-D or /exit ends the chat.`)
    yield* withFront(
      { session, yes: flags.yes },
      Effect.fnUntraced(function* (front) {
        yield* front.subscribe(session, show)
        for (let line = yield* nextLine; line !== undefined && line.trim() !== "/exit"; line = yield* nextLine) {
          if (line.trim() !== "") yield* say(front, line)
        }
      }),
    )
    if (anyFailed && !hasTerminal()) yield* new Failed({ message: "" })
  }),
)
