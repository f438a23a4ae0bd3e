import * as Cause from "effect/Cause"
import * as Deferred from "effect/Deferred"
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import type * as Fiber from "effect/Fiber"
import * as FiberId from "effect/FiberId"
import * as Scope from "effect/Scope"
import { Actors, type Handlers, type Reply, type Self } from "../../services/Actors.ts"
import { Briefing } from "../../services/Briefing.ts"
import { withCaller } from "../../services/Caller.ts"
import { ConfigGeneration } from "../../services/ConfigGeneration.ts"
import { newId } from "../../services/Id.ts"
import { Journal, SessionError, type SessionHeader } from "../../services/Journal.ts"
import { noUsage } from "../../services/Message.ts"
import { type ModelChoice, Models } from "../../services/Models.ts"
import type { Principal } from "../../services/Principal.ts"
import { SessionEvents } from "../../services/SessionEvents.ts"
import { ToolCalls } from "../../services/ToolCalls.ts"
import type { AgentEvent } from "../../services/Turn.ts"
import { Conversation } from "../agent/Conversation.ts"
import { Mailbox } from "../agent/Mailbox.ts"
import { type Ending, makeRunTurn, type Progress } from "../agent/turn.ts"
import { mayContinue } from "./access.ts"
import { makeMailWatch } from "./mailWatch.ts"
import { pinPlane } from "./pinPlane.ts"
import { Prompt, Session, type SessionMessage } from "./sessionMessages.ts"

const maxQueuedTurns = 100
const cancelled: Ending = { stop: "cancelled", text: "" }

interface Accepted {
  readonly prompt: Prompt
  readonly reply: Reply<Prompt>
  readonly progress: Progress
  fiber?: Fiber.RuntimeFiber<unknown>
  cancelled?: true
}

/** What a turn that no prompt starts takes over from the last one. */
interface Setup {
  readonly choice: ModelChoice
  readonly instructions?: string | undefined
}

/** A `--yes` ends with the command that gave it. */
const afterwards = (principal: Principal): Principal =>
  principal.approvals === "yes" ? { ...principal, approvals: "ask" } : principal

export const registerSession = Effect.gen(function* () {
  const journal = yield* Journal
  const models = yield* Models
  const config = yield* ConfigGeneration
  const events = yield* SessionEvents
  const watchMail = yield* makeMailWatch
  const runTurn = makeRunTurn(yield* ToolCalls, yield* Briefing)

  const behaviour = (self: Self, actorScope: Scope.Scope): Handlers<SessionMessage> => {
    const { id } = self
    /** The first is running. */
    const turns: Array<Accepted> = []
    const mailbox = new Mailbox()
    let setup: Setup = { choice: {} }
    let open: { readonly conversation: Conversation; readonly scope: Scope.CloseableScope } | undefined

    const load = Effect.fnUntraced(function* ({ principal: { owner, audience, workspace }, text }: Prompt) {
      const scope = yield* Scope.fork(actorScope, actorScope.strategy)
      const title = Array.from(text.slice(0, 400).trim().replaceAll(/\s+/g, " ")).slice(0, 80).join("")
      const header: SessionHeader = { id, kind: "conversation", owner, audience, workspace, title }
      const opened = yield* Scope.extend(Effect.zipLeft(journal.open(header), watchMail(id, mailbox)), scope)
      const conversation = new Conversation(opened)
      mailbox.forget()
      mailbox.add(opened.letters)
      conversation.closeOpenCalls()
      return { conversation, scope }
    })

    /** After a failed write the state in memory is ahead of the journal, so it is dropped and read again. */
    const unload = Effect.suspend(() => {
      const scope = open?.scope
      open = undefined
      return scope ? Scope.close(scope, Exit.void) : Effect.void
    })

    const converse = Effect.fnUntraced(function* (turn: Accepted) {
      const { prompt, progress } = turn
      const { text, images, instructions, principal } = prompt
      const emit = (event: AgentEvent) => events.publish(id, prompt.turnId, event)
      const generation = yield* config.current()
      const model = yield* models.resolve(prompt.choice, generation)
      const { conversation } = (open ??= yield* load(prompt))
      const { header, log, notes } = conversation
      if (!mayContinue(header, principal)) {
        return yield* new SessionError({
          reason: "foreign",
          message: `Session ${id} belongs to another owner or audience.`,
        })
      }

      const plane = yield* pinPlane(notes, principal)
      const caller = { ...principal, audience: header.audience, plane, generation, log, notes, turnId: prompt.turnId }
      setup = { choice: prompt.choice, instructions }
      const message = text === "" && !images?.length ? undefined : ({ role: "user", text, images } as const)
      const running = withCaller(
        runTurn({ conversation, mailbox, message, instructions, model, progress, emit }),
        caller,
      )
      const exit = turn.cancelled ? Exit.succeed(cancelled) : yield* Effect.exit(Effect.interruptible(running))
      const ending = Exit.isFailure(exit) && Cause.isInterruptedOnly(exit.cause) ? Exit.succeed(cancelled) : exit

      conversation.closeOpenCalls()
      if (turn.cancelled) conversation.takeIn(mailbox.take())
      yield* log.commit({ type: "ended", reason: Exit.isSuccess(ending) ? ending.value.stop : "failed" })
      const answer = { sessionId: id, ...(yield* ending), toolCalls: progress.toolCalls, usage: progress.usage }
      emit({ type: "answer", answer })
      return answer
    })

    const startNext: Effect.Effect<void> = Effect.suspend(() => {
      const letter = turns.length === 0 ? mailbox.waking() : undefined
      if (letter) {
        const prompt = new Prompt({ turnId: newId("t"), text: "", principal: afterwards(letter.principal), ...setup })
        turns.push({ prompt, reply: Deferred.unsafeMake(FiberId.none), progress: { usage: noUsage, toolCalls: [] } })
      }
      const [turn] = turns
      if (!turn || turn.fiber) return Effect.void
      const child = converse(turn).pipe(
        Effect.tapErrorTag("StoreError", () => unload),
        Effect.exit,
        Effect.flatMap((exit) => {
          turns.shift()
          if (Exit.isFailure(exit)) mailbox.take()
          return Effect.andThen(Deferred.done(turn.reply, exit), startNext)
        }),
        Effect.uninterruptible,
      )
      return Effect.map(self.fork(child), (fiber) => void (turn.fiber = fiber))
    })

    return {
      Prompt: (prompt, reply) => {
        if (turns.length > maxQueuedTurns) {
          return new SessionError({ reason: "busy", message: `Session ${id} has ${maxQueuedTurns} messages waiting.` })
        }
        turns.push({ prompt, reply, progress: { usage: noUsage, toolCalls: [] } })
        return turns.length === 1 ? startNext : Effect.void
      },
      Cancel: ({ turnId }, reply) => {
        const hit = turns.filter(({ prompt }) => turnId === undefined || prompt.turnId === turnId)
        const [running] = turns
        for (const turn of hit) {
          turn.cancelled = true
          turn.fiber?.unsafeInterruptAsFork(FiberId.none)
          if (turn === running) continue
          turns.splice(turns.indexOf(turn), 1)
          Deferred.unsafeDone(turn.reply, Exit.succeed({ sessionId: id, ...cancelled, toolCalls: [], usage: noUsage }))
        }
        const ended = running?.cancelled ? Effect.exit(Deferred.await(running.reply)) : Effect.void
        return self.fork(Effect.andThen(ended, Deferred.succeed(reply, hit.length > 0)))
      },
      Steer: ({ text }, reply) => {
        const principal = turns[0]?.prompt.principal
        if (principal) mailbox.add([{ type: "steering", key: newId("steer"), text, principal, wake: true }])
        return Deferred.succeed(reply, principal !== undefined)
      },
      CheckMail: (_, reply) =>
        Effect.flatMap(journal.letters(id), (letters) => {
          mailbox.add(letters)
          return Effect.andThen(startNext, Deferred.succeed(reply, undefined))
        }),
    }
  }

  yield* (yield* Actors).register(Session, (self) => Effect.map(Effect.scope, (scope) => behaviour(self, scope)))
})
