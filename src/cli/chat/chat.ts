import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Queue from "effect/Queue"
import type { RunOptions } from "../../../services/Agent.ts"
import { Approvals } from "../../../services/Approvals.ts"
import { Failed } from "../failures.ts"
import { withFront } from "../attach.ts"
import type { Front } from "../front.ts"
import { note } from "../output.ts"
import { commands, resume } from "./commands.ts"
import { completion } from "./completion.ts"
import { type Chat, makeChat } from "./Conversation.ts"
import type { Result } from "./desk.ts"
import { type Intent, Screen } from "./Screen.ts"

/** A path such as `/etc/hosts` is a message, not a command. */
const obey = (chat: Chat, text: string): Result<unknown> => {
  chat.screen.editor.addToHistory(text)
  const [, name, argument = ""] = /^\/([a-z]+)(?: +(\S+))?$/.exec(text) ?? []
  if (name === undefined) return chat.send(text)
  return commands.get(name)?.run(chat, argument) ?? new Failed({ message: `There is no /${name}. See /help.` })
}

export const chatOnScreen = Effect.fnUntraced(function* (
  options: RunOptions & { readonly session: string },
  flags: { readonly yes: boolean; readonly resume: boolean },
) {
  const intents = yield* Queue.unbounded<Intent>()
  const screen = new Screen((intent) => void Queue.unsafeOffer(intents, intent))
  const offered = Array.from(commands, ([name, { description }]) => ({ name, description }))
  screen.editor.setAutocompleteProvider(completion(offered, options.workspace ?? "."))
  screen.facts.workspace = options.workspace

  const converse = Effect.fnUntraced(function* (front: Front) {
    const chat = yield* makeChat(front, screen, options, Queue.offer(intents, { type: "exit" }))
    yield* chat.enter(options.session)
    yield* screen.open
    if (flags.resume) yield* chat.reporting(resume(chat, ""))
    for (let intent = yield* intents.take; intent.type !== "exit"; intent = yield* intents.take) {
      yield* chat.reporting(intent.type === "line" ? obey(chat, intent.text) : chat.stop)
    }
    return chat.session()
  })

  const asking = Layer.succeed(Approvals, { ask: screen.ask })
  const last = yield* withFront({ session: options.session, yes: flags.yes }, converse, asking)
  if (screen.transcript.entries.some(({ kind }) => kind === "user")) note(`To go on: chela chat --session ${last}`)
})
