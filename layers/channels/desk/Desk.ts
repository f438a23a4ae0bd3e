import * as Cause from "effect/Cause"
import * as Effect from "effect/Effect"
import * as FiberMap from "effect/FiberMap"
import type { GrantScope } from "../../../services/Approvals.ts"
import type { Place } from "../../../services/ChannelSource.ts"
import type { Office } from "../office.ts"
import type { Letter } from "../outbox.ts"
import { threadKey } from "../routes.ts"

/** What the daemon lends to the channels. */
export interface Host {
  readonly home: string
  readonly scopeLabels: Readonly<Record<GrantScope, string>>
  readonly isStopping: () => boolean
  /** A stop waits for this work. */
  readonly drainFor: <A, E, R>(work: Effect.Effect<A, E, R>) => Effect.Effect<A, E, R>
}

const logged = <R>(work: Effect.Effect<unknown, unknown, R>): Effect.Effect<void, never, R> =>
  Effect.catchAllCause(Effect.asVoid(work), (cause) =>
    Cause.isInterruptedOnly(cause) ? Effect.interrupt : Effect.logError(`Channels: ${Cause.pretty(cause)}`),
  )

/** The office as the daemon has it: what is said there is sent in the background. */
export const makeDesk = Effect.fnUntraced(function* (office: Office, host: Host) {
  const lanes = yield* FiberMap.make<string>()
  const rung = new Set<string>()

  const flushWhileRung = (lane: string) =>
    Effect.whileLoop({ while: () => rung.delete(lane), body: () => office.outbox.flush(lane), step: () => {} })

  const ring = (lane: string) =>
    Effect.suspend(() => {
      rung.add(lane)
      return FiberMap.run(lanes, lane, host.drainFor(logged(Effect.interruptible(flushWhileRung(lane)))), {
        onlyIfMissing: true,
      })
    })

  const say = (place: Place, letter: Letter) =>
    Effect.asVoid(Effect.andThen(office.outbox.queue(place, letter), ring(threadKey(place))))

  return { ...office, ...host, logged, ring, say }
})

export type Desk = Effect.Effect.Success<ReturnType<typeof makeDesk>>
