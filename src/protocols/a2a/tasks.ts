import { Task, TaskArtifactUpdateEvent, TaskStatusUpdateEvent } from "@a2a-js/sdk"
import { AgentEvent, type AgentExecutor, InMemoryTaskStore, type TaskStore } from "@a2a-js/sdk/server"
import * as Cause from "effect/Cause"
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import * as Fiber from "effect/Fiber"
import * as FiberSet from "effect/FiberSet"
import { randomUUID } from "node:crypto"
import { textOfParts } from "../../../layers/a2a/parts.ts"
import { digest } from "../../../layers/digest.ts"
import { Agent } from "../../../services/Agent.ts"
import { messageOf } from "../../../services/causes.ts"
import { a2aConfig } from "../../../services/config/a2a.ts"
import { ConfigGeneration } from "../../../services/ConfigGeneration.ts"

const keptTasks = 1000

/** Remembers between one and two thousand of the latest tasks. The conversations themselves are in the journal. */
export const recentTasks = (): TaskStore => {
  let [newer, older] = [new InMemoryTaskStore(), new InMemoryTaskStore()]
  const ids = new Set<string>()
  return {
    save: (task, context) => {
      if (!ids.has(task.id) && ids.size >= keptTasks) {
        older = newer
        newer = new InMemoryTaskStore()
        ids.clear()
      }
      ids.add(task.id)
      return newer.save(task, context)
    },
    load: async (id, context) => (await newer.load(id, context)) ?? older.load(id, context),
    list: (request, context) => newer.list(request, context),
  }
}

/** Runs each task as one turn, in the session of its context. */
export const makeExecutor = Effect.gen(function* () {
  const agent = yield* Agent
  const config = yield* ConfigGeneration
  const fork = yield* Effect.interruptible(FiberSet.makeRuntime())
  const running = new Map<string, Fiber.RuntimeFiber<unknown, unknown>>()

  const turn = Effect.fnUntraced(function* (text: string, contextId: string) {
    const { audience = "public", agent: profile, workspace } = a2aConfig.of(yield* config.current()).server ?? {}
    // A peer chooses the context's id, and must not reach a session of anyone else with it.
    const session = `a2a-${digest(contextId).slice(0, 32)}`
    return yield* agent.run(text, {
      session,
      owner: "a2a",
      audience,
      agent: profile,
      workspace,
      approvals: "unattended",
      awaitChildren: true,
    })
  })

  const executor: AgentExecutor = {
    execute: async ({ taskId, contextId, userMessage }, bus) => {
      const end = (state: string, text?: string) => {
        const message = text && { messageId: randomUUID(), role: "ROLE_AGENT", parts: [{ text }], taskId, contextId }
        bus.publish(
          AgentEvent.statusUpdate(
            TaskStatusUpdateEvent.fromJSON({
              taskId,
              contextId,
              status: { state, message, timestamp: new Date().toISOString() },
            }),
          ),
        )
        bus.finished()
      }
      bus.publish(AgentEvent.task(Task.fromJSON({ id: taskId, contextId, status: { state: "TASK_STATE_WORKING" } })))
      const fiber = fork(
        Effect.tapError(turn(textOfParts(userMessage.parts), contextId), (error) =>
          Effect.logWarning(`An A2A task failed: ${messageOf(error)}`),
        ),
      )
      running.set(taskId, fiber)
      const exit = await Effect.runPromise(Fiber.await(fiber))
      running.delete(taskId)
      if (Exit.isFailure(exit)) {
        return Cause.isInterruptedOnly(exit.cause)
          ? end("TASK_STATE_CANCELED")
          : end("TASK_STATE_FAILED", "The turn failed. The operator's log says why.")
      }
      const { stop, text } = exit.value
      if (stop !== "completed") return end(stop === "cancelled" ? "TASK_STATE_CANCELED" : "TASK_STATE_FAILED", text)
      const artifact = { artifactId: randomUUID(), name: "answer", parts: [{ text }] }
      bus.publish(
        AgentEvent.artifactUpdate(TaskArtifactUpdateEvent.fromJSON({ taskId, contextId, artifact, lastChunk: true })),
      )
      return end("TASK_STATE_COMPLETED")
    },
    cancelTask: async (taskId) => {
      const fiber = running.get(taskId)
      if (fiber) await Effect.runPromise(Fiber.interrupt(fiber))
    },
  }
  return { executor, isRunning: (taskId: string) => running.has(taskId) }
})
