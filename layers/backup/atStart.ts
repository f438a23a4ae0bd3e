import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { existsSync } from "node:fs"
import { join } from "node:path"
import { StoreError } from "../../services/StoreError.ts"
import { Home } from "../Home.ts"
import { attempt } from "./attempt.ts"
import { names } from "./layout.ts"
import { damageNews } from "./paused.ts"

/** Goes before anything opens the database. Loads the code of a restore only when one is owed. */
export const layer: Layer.Layer<never, StoreError, Home> = Layer.effectDiscard(
  Effect.gen(function* () {
    const { directory } = yield* Home
    if (directory === undefined) return
    const damage = damageNews(directory)
    if (damage !== undefined) yield* Effect.logWarning(damage)
    if (!existsSync(join(directory, names.restore))) return
    const news = yield* attempt(async () => (await import("./restore.ts")).settleRestore(directory)).pipe(
      Effect.mapError(({ message }) => new StoreError({ message: `The restore failed. ${message}` })),
    )
    if (news !== undefined) yield* Effect.logWarning(news)
  }),
)
