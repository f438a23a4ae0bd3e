import * as Effect from "effect/Effect"
import type { Briefing } from "../../services/Briefing.ts"
import { type Caller, withCaller } from "../../services/Caller.ts"
import { limitsOf } from "../../services/config/agent.ts"
import type { UserMessage } from "../../services/Message.ts"
import type { Model, ModelError, Models } from "../../services/Models.ts"
import { tokensOf } from "../../services/Spent.ts"
import type { StoreError } from "../../services/StoreError.ts"
import type { ToolCalls } from "../../services/ToolCalls.ts"
import type { ToolSpec } from "../../services/ToolSpec.ts"
import { type AgentEvent, type Answer, choiceOf, setupOf, switchedModelNote } from "../../services/Turn.ts"
import type { Budget } from "./budget.ts"
import { mendCalls, type ModelCall, runCalls, storedCall } from "./calls.ts"
import type { Conversation } from "./Conversation.ts"
import { brief } from "./prompt.ts"
import { makeRepeatGuard } from "./repeatGuard.ts"
import { charsOfTools } from "./size.ts"
import type { Structured } from "./structured.ts"
import { crowdedOut, inlineCharsFor, makeAskWithin } from "./window.ts"

export interface Turn {
  readonly conversation: Conversation
  readonly caller: Caller
  readonly model: Model
  readonly budget: Budget | undefined
  /** Absent when a letter starts the turn. */
  readonly message: UserMessage | undefined
  readonly structured: Structured | undefined
  /** Runs before the turn would end. Mail that comes meanwhile keeps it going. */
  readonly linger: Effect.Effect<void, StoreError>
  /** Its actor holds them, so that a cancelled turn can still be accounted for. */
  readonly made: Array<Answer["toolCalls"][number]>
  readonly emit: (event: AgentEvent) => void
}

export type Ending = Pick<Answer, "stop" | "text" | "output">

export interface TurnServices {
  readonly toolCalls: ToolCalls["Type"]
  readonly briefing: Briefing["Type"]
  readonly models: Models["Type"]
}

const maxReminders = 2

const stopped = (stop: Answer["stop"], why: string): Ending => ({ stop, text: `Stopped: ${why}` })

/** Asks the model and runs its calls, until it answers or a guard stops it. */
export const makeRunTurn = ({ toolCalls, briefing, models }: TurnServices) => {
  const askWithin = makeAskWithin(models)

  return Effect.fnUntraced(function* (turn: Turn): Effect.fn.Return<Ending, ModelError | StoreError> {
    const { conversation, caller, message, structured, made, emit } = turn
    const { log, notes, messages, mailbox } = conversation
    const { generation, workspace } = caller
    const { instructions, role, account } = setupOf(notes)
    const limits = limitsOf(caller)
    const asking = { conversation, budget: turn.budget, emit }
    const guard = makeRepeatGuard()
    const tell = (text: string) => log.append({ type: "user", message: { role: "user", text }, by: "runtime" })
    let { model } = turn
    let switched = notes.get(switchedModelNote)
    let offer = yield* toolCalls.offer()
    let shown: ReadonlyArray<ToolSpec> = []
    let tools = shown
    let emptyReplies = 0
    let proseReplies = 0

    const act = (calls: ReadonlyArray<ModelCall>) => {
      const bound = structured
        ? calls.map((call) => (call.name === structured.spec.name ? { ...call, tool: structured } : call))
        : calls
      const running = runCalls(toolCalls, bound, limits.max_parallel_calls, emit)
      const inlineChars = inlineCharsFor(model, calls.length)
      return inlineChars === caller.inlineChars ? running : withCaller(running, { ...caller, inlineChars })
    }

    const review = (done: Effect.Effect.Success<ReturnType<typeof runCalls>>) =>
      guard(
        done.map(({ call: { id, name, input, shown: given }, result: { success, output, error } }) => {
          made.push({ id, name, input: given, success, ...(error !== undefined && { error }) })
          const repeatable = tools.find((tool) => tool.name === name)?.traits.repeatable === true
          return { name, arguments: input.json, output, error: success ? undefined : (error ?? ""), repeatable }
        }),
      )

    const occasion = { text: message?.text ?? "", instructions, workspace, notes, sources: briefing.sources() }
    const { system, context } = yield* brief({ ...occasion, offer })
    const resumed = conversation.openCalls.map(storedCall)
    if (resumed.length === 0) conversation.takeInMail()
    if (message) log.append({ type: "user", message, context, turn: caller.turnId })
    yield* log.flush
    emit({ type: "started", sessionId: log.id, model: model.name })
    if (resumed.length > 0) review(yield* act(resumed))
    if (!message && context) tell(context)

    for (let step = 0; step < limits.max_steps; step++) {
      if (tokensOf(conversation.spent) >= limits.max_turn_tokens) {
        return stopped(
          "token_limit",
          `this turn has used its ${limits.max_turn_tokens} tokens (agent.max_turn_tokens).`,
        )
      }
      if (switched !== notes.get(switchedModelNote)) {
        switched = notes.get(switchedModelNote)
        model = yield* models.resolve(choiceOf(notes), generation, role)
      }
      offer = yield* toolCalls.offer()
      if (offer.shown !== shown) {
        const names = crowdedOut(offer.shown, shown, model.contextWindow).map(({ name }) => name)
        if (names.length > 0) {
          offer = yield* Effect.zipRight(toolCalls.setAvailability(names, "deferred"), toolCalls.offer())
          tell(`[Notice: unloaded to fit the window, until you load them again: ${names.join(", ")}.]`)
        }
        shown = offer.shown
        tools = structured ? [...shown, structured.spec] : shown
      }
      const overBudget =
        asking.budget && (yield* asking.budget.reserve(model, system.length + charsOfTools(tools) + conversation.chars))
      if (overBudget) return stopped("budget", overBudget)
      conversation.takeInMail()

      const reply = yield* askWithin(asking, model, { system, messages, tools })
      const { usage, costUsd } = reply
      const { calls, message: said } = mendCalls(reply, conversation.callIds)
      const isEmpty = calls.length === 0 && said.text.trim() === ""
      const charge = { usage, costUsd, account }
      const event = isEmpty
        ? ({ type: "spent", ...charge } as const)
        : ({ type: "assistant", message: said, ...charge } as const)
      // Other turns on the same budget see a charge once it is committed.
      if (asking.budget) yield* Effect.andThen(log.commit(event), asking.budget.release)
      else log.append(event)
      emit({ type: "step", usage })

      if (calls.length > 0) {
        const verdict = review(yield* act(calls))
        if (verdict?.action === "stop") return { stop: "repeating", text: verdict.text }
        if (verdict) tell(verdict.text)
        const given = structured?.take()
        if (given) yield* turn.linger
        if (given && mailbox.notes.length === 0) {
          return { stop: "completed", text: JSON.stringify(given.value), output: given.value }
        }
        yield* log.flush
      } else if (reply.stop !== "end") {
        return { stop: reply.stop, text: said.text }
      } else if (isEmpty) {
        if (++emptyReplies > maxReminders) return stopped("empty", "the model's replies were empty.")
        tell("[Notice: your reply was empty. Go on with the task, or give your answer.]")
      } else {
        yield* turn.linger
        if (mailbox.notes.length > 0) continue
        if (!structured) return { stop: "completed", text: said.text }
        if (++proseReplies > maxReminders) return stopped("unstructured", `the model answered in prose: ${said.text}`)
        tell(`[Notice: give your answer by calling ${structured.spec.name}.]`)
      }
    }
    return stopped("step_limit", `this turn has used its ${limits.max_steps} steps (agent.max_steps).`)
  })
}
