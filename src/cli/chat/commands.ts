import * as Effect from "effect/Effect"
import { relative } from "node:path"
import { newId } from "../../../services/Id.ts"
import { Failed } from "../failures.ts"
import { localTime } from "../output.ts"
import type { Chat } from "./Conversation.ts"
import type { Result } from "./desk.ts"

interface Command {
  readonly description: string
  readonly run: (chat: Chat, argument: string) => Result<unknown>
}

const keys = `Enter sends, or steers a running turn. Shift-Enter, or \\ then Enter, adds a line.
Esc stops the turn. Up and Down go through what you have sent. @ completes a file's name.
Ctrl-O shows calls and results whole. Ctrl-C clears the draft. Ctrl-D leaves.`

const whenIdle =
  (run: Command["run"]): Command["run"] =>
  (chat, argument) =>
    chat.screen.transcript.isBusy
      ? new Failed({ message: "A turn is running. Stop it with Esc first." })
      : run(chat, argument)

export const resume = Effect.fnUntraced(function* ({ desk, screen, enter, session, options }: Chat, id: string) {
  if (id !== "") {
    if ((yield* desk.events(id)).length === 0) return screen.note(`There is no session ${id}.`, "error")
    return yield* enter(id)
  }
  const past = (yield* desk.sessions).filter((each) => each.id !== session() && each.workspace === options.workspace)
  if (past.length === 0) return screen.note("This folder has no other conversation.")
  const items = past.map((each) => ({ value: each.id, label: each.title, description: localTime(each.updatedAt) }))
  const picked = yield* screen.pick("Resume", items)
  if (picked !== undefined) yield* enter(picked)
})

const model = Effect.fnUntraced(function* ({ desk, screen, chooseModel }: Chat, name: string) {
  if (name !== "") return yield* chooseModel(name)
  const current = screen.facts.model
  const names = [...new Set([...(current ? [current] : []), ...(yield* desk.models)])]
  if (names.length === 0) return screen.note('No provider has a key. See "chela doctor".', "error")
  const items = names.map((value) => ({ value, label: value, description: value === current ? "in use" : "" }))
  const picked = yield* screen.pick("Model", items)
  if (picked !== undefined) yield* chooseModel(picked)
})

const undo = Effect.fnUntraced(function* ({ desk, screen, session, options }: Chat) {
  const undone = yield* desk.undo(session())
  if (!undone) return screen.note("There is no edit to undo. What a shell command changes is not kept.")
  const named = (path: string) => relative(options.workspace ?? ".", path)
  if (undone.applied) {
    const done = undone.files.flatMap(({ path, action }) => (action === "none" ? [] : `${action}d ${named(path)}`))
    return screen.note(`Undone: ${done.join(", ") || "the files were already as before"}.`)
  }
  const conflicts = undone.files.flatMap(({ path, conflict }) => (conflict ? `${named(path)}: ${conflict}` : []))
  const advice = `Nothing was undone. See "chela sessions undo ${session()}" with --skip-changed or --force.`
  screen.note([...conflicts, advice].join("\n"), "error")
})

export const commands: ReadonlyMap<string, Command> = new Map<string, Command>([
  ["model", { description: "Pick a model, or name one as PROVIDER/ID", run: whenIdle(model) }],
  ["undo", { description: "Take back the latest turn's file edits", run: whenIdle(undo) }],
  ["resume", { description: "Go on with a past conversation", run: whenIdle(resume) }],
  ["new", { description: "Start another conversation", run: whenIdle(({ enter }) => enter(newId("s"))) }],
  [
    "help",
    {
      description: "List the commands and keys",
      run: ({ screen }) =>
        Effect.sync(() => {
          const rows = Array.from(commands, ([name, { description }]) => `/${name.padEnd(8)}${description}`)
          screen.note(`${rows.join("\n")}\n\n${keys}`)
        }),
    },
  ],
  ["exit", { description: "Leave", run: ({ leave }) => leave }],
])
