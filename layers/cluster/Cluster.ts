import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"

/** Present only in a daemon that is a node of a cluster. */
export class Cluster extends Context.Tag("chela/Cluster")<
  Cluster,
  {
    /** Ends once the others have taken this node for dead. It can write nothing more. */
    readonly lost: Effect.Effect<void>
    /** Opens when another process has gone. Its reader closes it. */
    readonly departure: Effect.Latch
    /** Runs `work` whenever it is this node's turn, until the scope closes. It is interrupted when the turn passes. */
    readonly singleton: <R>(
      name: string,
      work: Effect.Effect<void, never, R>,
    ) => Effect.Effect<void, never, R | Scope.Scope>
  }
>() {}
