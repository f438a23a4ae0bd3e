import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { createInterface } from "node:readline"
import { type ApprovalAnswer, type ApprovalRequest, Approvals, type GrantScope } from "../../services/Approvals.ts"
import { note } from "./output.ts"

export const hasTerminal = (): boolean => process.stdin.isTTY && process.stderr.isTTY

const history: Array<string> = []

/** One line from the person at the terminal, or `undefined` at the end of input. Ctrl-C interrupts. */
export const readLine = (prompt: string): Effect.Effect<string | undefined> =>
  Effect.async((resume) => {
    const lines = createInterface({ input: process.stdin, output: process.stderr, history })
    const finish = (result: Effect.Effect<string | undefined>) => {
      lines.removeAllListeners("close").close()
      resume(result)
    }
    lines.on("close", () => finish(Effect.succeed(undefined))).on("SIGINT", () => process.emit("SIGINT", "SIGINT"))
    lines.question(prompt, (line) => finish(Effect.succeed(line)))
    return Effect.sync(() => lines.removeAllListeners("close").close())
  })

const choices: Readonly<Record<GrantScope, readonly [key: string, label: string]>> = {
  once: ["y", "once"],
  chat: ["c", "this chat"],
  folder: ["f", "this folder"],
  repository: ["r", "this repository"],
  anywhere: ["a", "anywhere"],
}

const ask = ({ tool, reason, scopes, owner }: ApprovalRequest) =>
  Effect.suspend(() => {
    note(`${tool} needs your approval. ${reason}`, "yellow")
    const menu = scopes.map((scope) => `[${choices[scope][0]}] ${choices[scope][1]}`).join("  ")
    return Effect.map(readLine(`${menu}  [n] deny > `), (line = ""): ApprovalAnswer => {
      const typed = line.trim().toLowerCase().replace(/^yes$/, "y")
      const scope = scopes.find((each) => choices[each][0] === typed)
      return scope ? { answer: "approve", by: owner, scope } : { answer: "deny", by: owner }
    })
  })

/** Asks on the terminal, one question at a time. */
export const terminalApprovals: Layer.Layer<Approvals> = Layer.effect(
  Approvals,
  Effect.map(Effect.makeSemaphore(1), (terminal) => ({ ask: (request) => terminal.withPermits(1)(ask(request)) })),
)
