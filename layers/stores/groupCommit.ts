import * as Deferred from "effect/Deferred"
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import * as FiberId from "effect/FiberId"
import * as Runtime from "effect/Runtime"
import type { StoreError } from "../../services/StoreError.ts"
import type { Query, Store } from "./Database.ts"

interface Queued {
  readonly sync: boolean
  readonly session: string | undefined
  /** Keeps its outcome, for `settle` to hand over once the commit has held or failed. */
  readonly run: Effect.Effect<unknown, unknown>
  readonly settle: (error?: StoreError) => void
}

export interface Driver {
  readonly query: Query
  /** Takes the write lock first: a transaction that upgrades to it later fails when another process writes. */
  readonly begin: (
    sync: boolean,
    writes: ReadonlyArray<{ readonly session: string | undefined }>,
  ) => Effect.Effect<unknown, StoreError>
  readonly end: Effect.Effect<unknown, StoreError>
  /** True when the last transaction went with its connection, and is known not to have committed. */
  readonly wasDropped?: () => boolean
}

const mostRepeats = 3

/** Puts all the writes of one turn of the event loop in one transaction, so that they share a commit and a sync. */
export const makeGroupCommit = Effect.fnUntraced(function* ({ query, begin, end, wasDropped }: Driver) {
  const fork = Runtime.runFork(yield* Effect.runtime())
  const undo = Effect.ignore(query("ROLLBACK"))
  let queue: Array<Queued> = []
  /** Set while a transaction is open. */
  let draining: Deferred.Deferred<void> | undefined

  const commit = (batch: ReadonlyArray<Queued>, repeats = 0): Effect.Effect<void> => {
    const settleAll = (error?: StoreError) => Effect.sync(() => batch.forEach((write) => write.settle(error)))
    const undoThen = (next: Effect.Effect<void>) =>
      repeats < mostRepeats && wasDropped?.() ? commit(batch, repeats + 1) : Effect.andThen(undo, next)
    const abandon = (error: StoreError) => undoThen(settleAll(error))
    const writes = Effect.matchCauseEffect(
      Effect.forEach(batch, (write) => write.run, { discard: true }),
      {
        onSuccess: () => Effect.matchEffect(end, { onSuccess: () => settleAll(), onFailure: abandon }),
        // One write is at fault, so each gets its own chance.
        onFailure: () =>
          undoThen(
            batch.length > 1 ? Effect.forEach(batch, (write) => commit([write]), { discard: true }) : settleAll(),
          ),
      },
    )
    return Effect.matchEffect(
      begin(
        batch.some(({ sync }) => sync),
        batch,
      ),
      { onSuccess: () => writes, onFailure: abandon },
    )
  }

  const whenIdle = <A, E>(effect: () => Effect.Effect<A, E>): Effect.Effect<A, E> =>
    Effect.suspend(() => (draining ? Effect.flatMap(Deferred.await(draining), () => whenIdle(effect)) : effect()))

  const drain = whenIdle(() => {
    const batch = queue
    if (batch.length === 0) return Effect.void
    const done = (draining = Deferred.unsafeMake<void>(FiberId.none))
    queue = []
    return Effect.map(commit(batch), () => {
      draining = undefined
      Deferred.unsafeDone(done, Exit.void)
    })
  })
  yield* Effect.addFinalizer(() => drain)

  const enqueue: Store["enqueue"] = <A, E>(
    transaction: (query: Query) => Effect.Effect<A, E>,
    sync: boolean,
    session?: string,
  ) => {
    const done = Deferred.unsafeMake<A, E | StoreError>(FiberId.none)
    let last: Exit.Exit<A, E> = Exit.interrupt(FiberId.none)
    if (queue.length === 0) setImmediate(fork, drain)
    queue.push({
      sync,
      session,
      run: Effect.flatMap(Effect.exit(Effect.suspend(() => transaction(query))), (exit) => (last = exit)),
      settle: (error) => Deferred.unsafeDone(done, error ? Exit.fail(error) : last),
    })
    return Deferred.await(done)
  }

  /** Never sees a transaction that is still open. */
  const read: Query = (sql, params) => whenIdle(() => query(sql, params))

  return { enqueue, read }
})
