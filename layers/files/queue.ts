import * as Effect from "effect/Effect"

export type Queued = <A, E>(key: string, effect: Effect.Effect<A, E>) => Effect.Effect<A, E>

/** Runs the effects of one key one at a time. An idle key holds no memory. */
export const makeQueue = (): Queued => {
  const queues = new Map<string, { readonly turn: Effect.Semaphore; users: number }>()
  return (key, effect) =>
    Effect.acquireUseRelease(
      Effect.sync(() => {
        const queue = queues.get(key) ?? { turn: Effect.unsafeMakeSemaphore(1), users: 0 }
        queues.set(key, queue)
        queue.users++
        return queue
      }),
      ({ turn }) => turn.withPermits(1)(effect),
      (queue) => Effect.sync(() => --queue.users === 0 && queues.delete(key)),
    )
}

/** By real path. There is one for the process, since all its runtimes share the disk. */
export const onePerFile = makeQueue()
