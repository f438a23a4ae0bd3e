import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { AgentConfig } from "../../../services/AgentConfig.ts"
import { dayMs } from "../../../services/calendar.ts"
import { dataRetentionConfig } from "../../../services/config/backup.ts"
import { HomeData } from "../../../services/HomeData.ts"
import * as Tool from "../../tool/Tool.ts"

export default Tool.make({
  name: "data_management",
  description: "Show the agent's storage use, or how much data is past the retention period. Deletes nothing.",
  input: Schema.Struct({
    command: Schema.Literal("retention_status", "purge", "stats"),
    dry_run: Schema.optional(Schema.Boolean),
  }),
  needs: [HomeData, AgentConfig],
  gates: [{ key: "data_retention.enabled" }],
  readOnly: true,
  run: ({ command, dry_run = true }) =>
    Effect.gen(function* () {
      const home = yield* HomeData
      if (command === "stats") return { data: yield* home.stats() }
      if (command === "purge" && !dry_run) return yield* Tool.fail("purge is only a preview. Nothing was deleted.")
      const { retention_days } = yield* (yield* AgentConfig).get(dataRetentionConfig)
      const cutoff = Math.max(0, (yield* Clock.currentTimeMillis) - retention_days * dayMs)
      return { data: { retention_days, cutoff: new Date(cutoff).toISOString(), older: yield* home.olderThan(cutoff) } }
    }),
})
