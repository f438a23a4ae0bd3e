import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { valueAt } from "../../services/config/Section.ts"
import { ConfigGeneration } from "../../services/ConfigGeneration.ts"
import { StoreError } from "../../services/StoreError.ts"
import { Home } from "../Home.ts"
import type { Wiring } from "../wiring.ts"

export const importing = <A>(load: () => Promise<A>): Effect.Effect<A, StoreError> =>
  Effect.tryPromise({
    try: load,
    catch: (cause) => new StoreError({ message: `A cluster needs a package: npm install pg\n${String(cause)}` }),
  })

/** Replaces the stores of a home that names a PostgreSQL database, and a node's actors too. Otherwise loads nothing. */
export const whenConfigured = (isNode: boolean): Wiring<never, StoreError, ConfigGeneration | Home> =>
  Effect.gen(function* () {
    const generation = yield* (yield* ConfigGeneration).current()
    if (valueAt(generation, "cluster.database_url") === undefined) return Context.empty()
    const { directory } = yield* Home
    if (directory === undefined)
      return yield* new StoreError({ message: "A cluster's runtime needs a home, for its keys." })
    const { layer } = yield* isNode ? importing(() => import("./node.ts")) : importing(() => import("./stores.ts"))
    return yield* Layer.build(layer(directory, generation))
  })
