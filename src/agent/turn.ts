import * as Effect from "effect/Effect"
import type { Briefing } from "../../services/Briefing.ts"
import { currentCaller } from "../../services/Caller.ts"
import { agentConfig } from "../../services/config/agent.ts"
import { addUsage, type Usage, type UserMessage } from "../../services/Message.ts"
import type { Model, ModelError } from "../../services/Models.ts"
import type { StoreError } from "../../services/StoreError.ts"
import type { ToolCalls } from "../../services/ToolCalls.ts"
import type { AgentEvent, Answer } from "../../services/Turn.ts"
import { mendCalls, runCalls } from "./calls.ts"
import type { Conversation } from "./Conversation.ts"
import type { Mailbox } from "./Mailbox.ts"
import { brief } from "./prompt.ts"
import { makeRepeatGuard } from "./repeatGuard.ts"

/** What a turn has done so far. Its actor holds it, so that a cancelled turn can still be accounted for. */
export interface Progress {
  usage: Usage
  readonly toolCalls: Array<Answer["toolCalls"][number]>
}

export interface Turn {
  readonly conversation: Conversation
  readonly mailbox: Mailbox
  /** Absent when a letter starts the turn. */
  readonly message: UserMessage | undefined
  readonly instructions: string | undefined
  readonly model: Model
  readonly progress: Progress
  readonly emit: (event: AgentEvent) => void
}

export type Ending = Pick<Answer, "stop" | "text">

const maxEmptyReplies = 2

/** Asks the model and runs its calls, until it answers or a guard stops it. */
export const makeRunTurn = (toolCalls: ToolCalls["Type"], briefing: Briefing["Type"]) =>
  Effect.fnUntraced(function* (turn: Turn): Effect.fn.Return<Ending, ModelError | StoreError> {
    const { conversation, mailbox, message, instructions, model, progress, emit } = turn
    const { log, notes, messages } = conversation
    const { generation, workspace } = yield* currentCaller
    const limits = agentConfig.of(generation)
    const guard = makeRepeatGuard()
    const tell = (text: string) => log.append({ type: "user", message: { role: "user", text }, by: "runtime" })
    let emptyReplies = 0

    const occasion = { text: message?.text ?? "", instructions, workspace, notes, sources: briefing.sources() }
    const { system, context } = yield* brief({ ...occasion, offer: yield* toolCalls.offer() })
    conversation.takeIn(mailbox.take())
    if (message) log.append({ type: "user", message, context })
    else if (context) tell(context)
    yield* log.flush
    emit({ type: "started", sessionId: log.id, model: model.name })

    for (let step = 0; step < limits.max_steps; step++) {
      if (progress.usage.inputTokens + progress.usage.outputTokens >= limits.max_turn_tokens) {
        return {
          stop: "token_limit",
          text: `Stopped: this turn has used its ${limits.max_turn_tokens} tokens (agent.max_turn_tokens).`,
        }
      }
      if (!mailbox.isEmpty) conversation.takeIn(mailbox.take())

      const tools = (yield* toolCalls.offer()).shown
      const reply = yield* model.complete({ system, messages, tools }, emit)
      const { calls, message: said } = mendCalls(reply, conversation.callIds)
      const isEmpty = calls.length === 0 && said.text.trim() === ""
      progress.usage = addUsage(progress.usage, reply.usage)
      if (!isEmpty) log.append({ type: "assistant", message: said, usage: reply.usage })
      emit({ type: "step", usage: reply.usage })

      if (calls.length === 0) {
        if (reply.stop !== "end") return { stop: reply.stop, text: said.text }
        if (!isEmpty && mailbox.isEmpty) return { stop: "completed", text: said.text }
        if (isEmpty && ++emptyReplies > maxEmptyReplies)
          return { stop: "empty", text: "Stopped: the model's replies were empty." }
        if (isEmpty) tell("[Notice: your reply was empty. Go on with the task, or give your answer.]")
        continue
      }

      const done = yield* runCalls(toolCalls, calls, limits.max_parallel_calls, emit)
      const verdict = guard(
        done.map(({ call: { id, name, input, shown }, result: { success, output, error } }) => {
          progress.toolCalls.push({ id, name, input: shown, success, ...(error !== undefined && { error }) })
          const repeatable = tools.find((tool) => tool.name === name)?.traits.repeatable === true
          return { name, arguments: input.json, output, error: success ? undefined : (error ?? ""), repeatable }
        }),
      )
      if (verdict?.action === "stop") return { stop: "repeating", text: verdict.text }
      if (verdict) tell(verdict.text)
      yield* log.flush
    }
    return { stop: "step_limit", text: `Stopped: this turn has used its ${limits.max_steps} steps (agent.max_steps).` }
  })
