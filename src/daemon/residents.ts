import { channels } from "./channels/resident.ts"
import type { Resident } from "./Daemon.ts"
import { database } from "./database.ts"
import { gates } from "./procedures/gates.ts"
import { procedures } from "./procedures/resident.ts"
import { recovery } from "./recovery.ts"
import { schedules } from "./schedules.ts"
import { traces } from "./traces.ts"
import { skillReview } from "./skillReview.ts"

/** What only the daemon runs. A resident imports anything heavy itself, once it finds that it is configured. */
export const residents: ReadonlyArray<Resident> = [
  database,
  traces,
  channels,
  recovery,
  schedules,
  procedures,
  gates,
  skillReview,
]
