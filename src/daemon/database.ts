import * as Effect from "effect/Effect"
import { attempt } from "../../layers/backup/attempt.ts"
import { damageNews } from "../../layers/backup/paused.ts"
import { setAsideIfDamaged } from "../../layers/backup/setAside.ts"
import { isOfCluster } from "../../layers/config/file.ts"
import { Daemon, type Resident } from "./Daemon.ts"

/** Before anything opens it. PostgreSQL is its operator's to mend, and a config at fault is reported later. */
export const checkAtStart = Effect.fnUntraced(function* (home: string) {
  if (!(yield* isOfCluster(home))) yield* attempt(() => setAsideIfDamaged(home))
})

/** Shows as failing from when a database is set aside until the operator has decided what to do. */
export const database: Resident = {
  name: "database",
  actsAlone: false,
  run: Effect.fnUntraced(function* (report) {
    const { home } = yield* Daemon
    for (let detail = damageNews(home); detail !== undefined; detail = damageNews(home)) {
      report({ state: "failing", detail })
      yield* Effect.sleep("2 seconds")
    }
    report({ state: "ok" })
  }),
}
