import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Redacted from "effect/Redacted"
import { Home } from "../../../layers/Home.ts"
import * as Postgres from "../../../layers/postgres/Database.ts"
import { schemaUrl } from "./schema.ts"

/** Takes the place of SQLite's layer in `src/app.ts`, so that the stores' own suites run on PostgreSQL. */
export const layer = Layer.unwrapEffect(
  Effect.flatMap(Home, ({ directory }) => Effect.promise(() => schemaUrl(directory))).pipe(
    Effect.map((url) => Postgres.layer({ url: Redacted.make(url), leaseMs: 60_000 })),
  ),
)
