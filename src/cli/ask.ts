import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { createInterface } from "node:readline"
import { type ApprovalAnswer, type ApprovalRequest, Approvals, type GrantScope } from "../../services/Approvals.ts"
import { questionText } from "../chat/question.ts"
import { note } from "./output.ts"

export const hasTerminal = (): boolean => process.stdin.isTTY && process.stderr.isTTY

const history: Array<string> = []

/** One line from the person at the terminal, or `undefined` at the end of input. Ctrl-C interrupts. */
const readLine = (prompt: string): Effect.Effect<string | undefined> =>
  Effect.async((resume) => {
    const lines = createInterface({ input: process.stdin, output: process.stderr, history })
    const onEnd = () => resume(Effect.succeed(undefined))
    // The interface's own listeners must stay: they are what takes it off the terminal.
    const close = () => lines.off("close", onEnd).close()
    lines.on("close", onEnd).on("SIGINT", () => process.emit("SIGINT", "SIGINT"))
    lines.question(prompt, (line) => {
      close()
      resume(Effect.succeed(line))
    })
    return Effect.sync(close)
  })

/** With no output stream, the terminal shows nothing of what is typed. */
export const readUnseen = (prompt: string): Effect.Effect<string> =>
  Effect.async((resume) => {
    const lines = createInterface({ input: process.stdin, terminal: true })
    process.stderr.write(prompt)
    let typed = ""
    lines.on("SIGINT", () => process.emit("SIGINT", "SIGINT"))
    lines.once("line", (line) => {
      typed = line
      lines.close()
    })
    lines.on("close", () => {
      process.stderr.write("\n")
      resume(Effect.succeed(typed))
    })
    return Effect.sync(() => lines.close())
  })

const choices: Readonly<Record<GrantScope, readonly [key: string, label: string]>> = {
  once: ["y", "once"],
  chat: ["c", "this chat"],
  folder: ["f", "this folder"],
  repository: ["r", "this repository"],
  anywhere: ["a", "anywhere"],
}

const ask = ({ tool, scopes, owner, ...request }: ApprovalRequest) =>
  Effect.suspend(() => {
    note(`${tool} needs your approval. ${questionText(request)}`, "yellow")
    const menu = scopes.map((scope) => `[${choices[scope][0]}] ${choices[scope][1]}`).join("  ")
    return Effect.map(readLine(`${menu}  [n] deny > `), (line = ""): ApprovalAnswer => {
      const typed = line.trim().toLowerCase().replace(/^yes$/, "y")
      const scope = scopes.find((each) => choices[each][0] === typed)
      return scope ? { answer: "approve", by: owner, scope } : { answer: "deny", by: owner }
    })
  })

const terminal = Effect.unsafeMakeSemaphore(1)
const questionWaits = Effect.unsafeMakeLatch()

/** As `readLine`, but it gives way while work in the background asks for approval: one line never answers both. */
export const readMessage = (prompt: string): Effect.Effect<string | undefined> =>
  terminal
    .withPermits(1)(
      Effect.raceFirst(Effect.asSome(readLine(prompt)), Effect.andThen(questionWaits.await, Effect.succeedNone)),
    )
    .pipe(
      Effect.flatMap((line) =>
        line._tag === "Some" ? Effect.succeed(line.value) : Effect.delay(readMessage(prompt), 50),
      ),
    )

let questions = 0
const count = (change: number) =>
  Effect.suspend(() => ((questions += change) > 0 ? questionWaits.open : questionWaits.close))

/** Asks on the terminal, one question at a time. Without one, nobody is there. */
export const terminalApprovals: Layer.Layer<Approvals> = Layer.succeed(Approvals, {
  ask: (request) =>
    hasTerminal()
      ? Effect.acquireUseRelease(
          count(1),
          () => terminal.withPermits(1)(ask(request)),
          () => count(-1),
        )
      : Effect.succeed({ answer: "nobody" }),
})
