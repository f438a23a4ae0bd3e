import * as Effect from "effect/Effect"
import { PeerError, type PeerReply, Peers } from "../../services/Peers.ts"
import { mock } from "./mock.ts"

/** Every peer answers with `respond`. A task that is not waited for stays `working`. */
export const mockPeers = (respond: (message: string) => string = (message) => message) => {
  const tasks = new Map<string, PeerReply>()
  const kept = (reply: PeerReply) => (tasks.set(reply.task_id, reply), reply)
  const task = (id: string) =>
    Effect.mapError(Effect.fromNullable(tasks.get(id)), () => new PeerError({ message: `Task not found: ${id}` }))
  return mock(Peers, {
    card: () => Effect.succeed({ name: "Mock", description: "A mock agent.", skills: [] }),
    send: (_, { message, return_immediately, context_id = "context", task_id = `task-${tasks.size + 1}` }) =>
      Effect.sync(() => {
        const outcome = return_immediately
          ? { state: "working", artifacts: [] }
          : { state: "completed", artifacts: [respond(message)] }
        return kept({ response_type: "task", task_id, context_id, message: "", ...outcome })
      }),
    task: (_, id) => task(id),
    cancel: (_, id) => Effect.map(task(id), (reply) => kept({ ...reply, state: "canceled" })),
  })
}
