import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { valueAt } from "../../services/config/Section.ts"
import { ConfigGeneration } from "../../services/ConfigGeneration.ts"
import { StoreError } from "../../services/StoreError.ts"

export const importing = <A>(load: () => Promise<A>): Effect.Effect<A, StoreError> =>
  Effect.tryPromise({
    try: load,
    catch: (cause) => new StoreError({ message: `A cluster needs a package: npm install pg\n${String(cause)}` }),
  })

/** Replaces the stores of a home that names a PostgreSQL database, and a node's actors too. Otherwise loads nothing. */
export const whenConfigured = (home: string, isNode: boolean): Layer.Layer<never, StoreError, ConfigGeneration> =>
  Layer.unwrapEffect(
    Effect.gen(function* () {
      const generation = yield* (yield* ConfigGeneration).current()
      if (valueAt(generation, "cluster.database_url") === undefined) return Layer.empty
      const { layer } = yield* isNode ? importing(() => import("./node.ts")) : importing(() => import("./stores.ts"))
      return layer(home, generation)
    }),
  )
