import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import type * as Scope from "effect/Scope"
import type { Services } from "../app.ts"
import type { Observer } from "./activity.ts"

export const Health = Schema.Struct({
  /** `off`: nothing is configured for it. `paused`: a restore holds it back. */
  state: Schema.Literal("starting", "ok", "off", "paused", "failing"),
  detail: Schema.optional(Schema.String),
})
export type Health = typeof Health.Type

/** The process, as its residents and its gateway see it. */
export class Daemon extends Context.Tag("chela/Daemon")<
  Daemon,
  {
    readonly home: string
    readonly token: string
    readonly startedAt: number
    /** By the name of the resident, or of a part of it. */
    readonly health: Map<string, Health>
    /** Each is told of every event of every session. */
    readonly observers: Set<Observer>
    /** Opens when the daemon begins to stop. From then on no new work may be taken in. */
    readonly stopping: Effect.Latch
    readonly isStopping: () => boolean
    readonly stop: () => void
    /** The scope of work that outlasts its request. It closes after the drain. */
    readonly scope: Scope.Scope
    /** A stop waits for this work, up to `daemon.drain_secs`. It waits for every running turn anyway. */
    readonly drainFor: <A, E, R>(work: Effect.Effect<A, E, R>) => Effect.Effect<A, E, R>
  }
>() {}

/** Something that runs for as long as the daemon does. If it fails it is shown as failing, and started again. */
export interface Resident {
  readonly name: string
  /** It acts with nobody asking, so it waits while a restore has the home paused. */
  readonly actsAlone: boolean
  /** In a cluster it runs on one node at a time. */
  readonly isSingleton?: true
  /**
   * Interrupted when the daemon begins to stop; its scope closes after the drain, so what it forked there can finish.
   * It may also return once it has set that up. Its health is `ok` until it reports otherwise.
   */
  readonly run: (report: (health: Health) => void) => Effect.Effect<unknown, unknown, Services | Daemon | Scope.Scope>
}
