import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import * as Scope from "effect/Scope"
import type { RunOptions } from "../../../services/Agent.ts"
import type { ModelChoice } from "../../../services/Models.ts"
import type { AgentEvent } from "../../../services/Turn.ts"
import { Transcript } from "../../chat/transcript.ts"
import { takeFromDaemon } from "../attach.ts"
import type { Front } from "../front.ts"
import { forTerminal } from "../output.ts"
import { deskAt, type Result } from "./desk.ts"
import type { Screen } from "./Screen.ts"

const providerOf = (model: string | undefined) => model?.split("/")[0]

/** Joins the screen to one session at a time. */
export const makeChat = Effect.fnUntraced(function* (
  front: Front,
  screen: Screen,
  options: RunOptions,
  leave: Effect.Effect<unknown>,
) {
  const desk = deskAt(front.place)
  const scope = yield* Effect.scope
  const { facts } = screen
  let session = ""
  let visit = yield* Scope.fork(scope, scope.strategy)
  let subscription = yield* Scope.fork(scope, scope.strategy)
  let choice: ModelChoice = { model: options.model, baseUrl: options.baseUrl }
  facts.isAttached = "url" in front.place
  const firstProvider = providerOf((yield* desk.model(choice)).name)

  const reporting = (work: Result<unknown>) =>
    Effect.catchAll(work, ({ message }) => Effect.sync(() => screen.note(message, "error"))).pipe(
      Effect.andThen(() => screen.redraw()),
    )
  const inBackground = (work: Result<unknown>) => Effect.runFork(reporting(work), { scope: visit })

  /** The address that was given belongs to the provider that was given, and no other's key may go there. */
  const choiceOf = (model: string): ModelChoice => ({
    model,
    baseUrl: providerOf(model) === firstProvider ? options.baseUrl : undefined,
  })
  const showModel = (wanted: ModelChoice) =>
    Effect.map(
      desk.model(wanted),
      ({ name, contextWindow }) => void Object.assign(facts, { model: name, contextWindow }),
    )
  const showSpent = Effect.suspend(() => Effect.map(desk.spent(session), (spent) => void (facts.spent = spent)))

  const onEvent = (event: AgentEvent) => {
    screen.transcript.apply(event)
    if (event.type === "started") inBackground(Effect.ignore(showModel(choiceOf(event.model))))
    if (["step", "parked", "answer"].includes(event.type)) inBackground(showSpent)
    if (event.type === "tool_result")
      screen.withdraw(({ sessionId, callId }) => sessionId === session && callId === event.id)
    if (event.type === "answer") screen.withdraw(({ sessionId }) => sessionId === session)
    screen.redraw()
  }

  /** Afresh for each turn, since a daemon that has restarted has forgotten its followers. */
  const listen = Effect.gen(function* () {
    yield* Scope.close(subscription, Exit.void)
    subscription = yield* Scope.fork(scope, scope.strategy)
    yield* Scope.extend(front.subscribe(session, onEvent), subscription)
  })

  const enter = Effect.fnUntraced(function* (id: string) {
    if (!facts.isAttached) yield* takeFromDaemon(id)
    const transcript = new Transcript(yield* desk.events(id))
    yield* Scope.close(visit, Exit.void)
    visit = yield* Scope.fork(scope, scope.strategy)
    session = id
    // A turn that a crash cut short looks like a running one. A running one says so with its next call.
    transcript.isBusy = false
    for (const entry of transcript.entries)
      if (entry.kind === "user") screen.editor.addToHistory(forTerminal(entry.text))
    transcript.note(`Session ${id}. /help lists the commands and keys.`)
    screen.transcript = transcript
    yield* listen
    yield* showSpent
    for (const call of yield* desk.parked) {
      if (call.sessionId !== id) continue
      inBackground(
        Effect.flatMap(screen.ask(call), (verdict) =>
          verdict.answer === "nobody" ? Effect.void : desk.answer(call.id, verdict),
        ),
      )
    }
  })

  const endTurn = () => {
    screen.withdraw(({ sessionId }) => sessionId === session)
    screen.transcript.end()
  }

  const send = Effect.fnUntraced(function* (text: string) {
    const failed = () => Effect.sync(endTurn)
    screen.transcript.say(text)
    if (yield* Effect.tapError(desk.steer(session, text), failed)) return
    screen.withdraw(({ sessionId }) => sessionId === session)
    yield* Effect.tapError(listen, failed)
    const turn = front.run(text, { ...options, ...choice, session })
    inBackground(Effect.tapError(turn, failed))
  })

  const stop = Effect.andThen(
    Effect.suspend(() => desk.cancel(session)),
    endTurn,
  )

  const chooseModel = Effect.fnUntraced(function* (name: string) {
    const wanted = choiceOf(name)
    yield* showModel(wanted)
    choice = wanted
    screen.note(`The next turn uses ${facts.model}.`)
  })

  yield* showModel(choice)
  return { desk, screen, options, session: () => session, enter, send, stop, chooseModel, reporting, leave }
})

export type Chat = Effect.Effect.Success<ReturnType<typeof makeChat>>
