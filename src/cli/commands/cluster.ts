import * as Effect from "effect/Effect"
import { importing } from "../../../layers/cluster/whenConfigured.ts"
import { savedConfig } from "../../../layers/config/file.ts"
import { command, type Group } from "../command.ts"
import { homeDirectory } from "../home.ts"
import { json } from "../options.ts"
import { report } from "../output.ts"

const moveIn = command(
  "Move this home's SQLite database to cluster.database_url",
  { json },
  Effect.fnUntraced(function* (flags) {
    const home = homeDirectory()
    const config = yield* savedConfig(home)
    const { importHome } = yield* importing(() => import("../../../layers/cluster/importHome.ts"))
    const done = yield* importHome(home, config)
    const total = Object.values(done.rows).reduce((sum, count) => sum + count, 0)
    yield* report(flags.json, done, () => `Moved ${total} rows. The old database is kept as ${done.keptAt}.`)
  }),
)

export default { commands: { import: moveIn } } satisfies Group
