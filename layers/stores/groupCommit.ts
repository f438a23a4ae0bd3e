import * as Deferred from "effect/Deferred"
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import * as FiberId from "effect/FiberId"
import * as Runtime from "effect/Runtime"
import type { StoreError } from "../../services/StoreError.ts"
import type { Query, Store } from "./Database.ts"

interface Queued {
  readonly sync: boolean
  /** Gives what tells the writer of its success, to be run once the commit has held. */
  readonly run: (query: Query) => Effect.Effect<() => void, unknown>
  readonly fail: (error: StoreError | undefined) => void
}

export interface Driver {
  readonly query: Query
  /** Takes the write lock first: a transaction that upgrades to it later fails when another process writes. */
  readonly begin: (sync: boolean) => Effect.Effect<unknown, StoreError>
}

/** Puts all the writes of one turn of the event loop in one transaction, so that they share a commit and a sync. */
export const makeGroupCommit = Effect.fnUntraced(function* ({ query, begin }: Driver) {
  const fork = Runtime.runFork(yield* Effect.runtime())
  const connection = yield* Effect.makeSemaphore(1)
  let queue: Array<Queued> = []

  const commit = (batch: ReadonlyArray<Queued>): Effect.Effect<void> => {
    let storeError: StoreError | undefined
    const noted = (step: Effect.Effect<unknown, StoreError>) =>
      Effect.tapError(step, (error) => Effect.sync(() => (storeError = error)))
    return Effect.gen(function* () {
      yield* noted(begin(batch.some(({ sync }) => sync)))
      const successes: Array<() => void> = []
      for (const write of batch) successes.push(yield* write.run(query))
      yield* noted(query("COMMIT"))
      for (const succeed of successes) succeed()
    }).pipe(
      Effect.catchAllCause(() =>
        Effect.andThen(Effect.ignore(query("ROLLBACK")), () =>
          // One write is at fault, so each gets its own chance.
          storeError === undefined && batch.length > 1
            ? Effect.forEach(batch, (write) => commit([write]), { discard: true })
            : Effect.sync(() => batch.forEach((write) => write.fail(storeError))),
        ),
      ),
    )
  }

  const drain = connection.withPermits(1)(
    Effect.suspend(() => {
      const batch = queue
      queue = []
      return batch.length === 0 ? Effect.void : commit(batch)
    }),
  )
  yield* Effect.addFinalizer(() => drain)

  const enqueue: Store["enqueue"] = <A, E>(transaction: (query: Query) => Effect.Effect<A, E>, sync: boolean) => {
    const done = Deferred.unsafeMake<A, E | StoreError>(FiberId.none)
    let last: Exit.Exit<A, E> = Exit.interrupt(FiberId.none)
    const settle = () => Deferred.unsafeDone(done, last)
    if (queue.length === 0) setImmediate(() => fork(drain))
    queue.push({
      sync,
      run: (within) =>
        Effect.flatMap(Effect.exit(Effect.suspend(() => transaction(within))), (exit) =>
          Exit.as((last = exit), settle),
        ),
      fail: (error) => (error ? Deferred.unsafeDone(done, Exit.fail(error)) : settle()),
    })
    return Deferred.await(done)
  }

  /** Never sees a transaction that is still open. */
  const read: Query = (sql, params) => connection.withPermits(1)(query(sql, params))

  return { enqueue, read }
})
