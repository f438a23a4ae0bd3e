import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import { currentCaller } from "../../services/Caller.ts"
import { type Aged, type BackupSummary, HomeData, HomeDataError, type StorageStats } from "../../services/HomeData.ts"
import { mock } from "./mock.ts"

export interface HomeDataSeed {
  /** The latest first. */
  readonly backups?: ReadonlyArray<BackupSummary>
  readonly stats?: StorageStats
  readonly aged?: Aged
}

const forPersonal = <A>(effect: Effect.Effect<A, HomeDataError>) =>
  Effect.flatMap(currentCaller, ({ audience }) =>
    audience === "personal"
      ? effect
      : new HomeDataError({ message: "Only the Personal audience may work on the whole home." }),
  )

export const mockHomeData = (seed: HomeDataSeed = {}) => {
  const backups = [...(seed.backups ?? [])]
  const named = (name: string) =>
    forPersonal(
      Effect.suspend(() => {
        const found = backups.find((each) => each.name === name)
        return found ? Effect.succeed(found) : new HomeDataError({ message: `There is no backup named "${name}".` })
      }),
    )
  const add = (createdAt: number) => {
    const made = { name: `backup-${backups.length + 1}`, createdAt, files: 0, bytes: 0, hasKeys: false }
    backups.unshift(made)
    return made
  }
  return mock(HomeData, {
    backUp: () => forPersonal(Effect.map(Clock.currentTimeMillis, add)),
    backups: () => forPersonal(Effect.sync(() => [...backups])),
    verify: named,
    requestRestore: named,
    stats: () => forPersonal(Effect.succeed(seed.stats ?? { disk: {}, rows: {} })),
    olderThan: () => forPersonal(Effect.succeed(seed.aged ?? { conversations: 0, files: { files: 0, bytes: 0 } })),
  })
}
