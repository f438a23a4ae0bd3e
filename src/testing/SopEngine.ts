import * as Effect from "effect/Effect"
import { parseFiles } from "../../layers/sop/library.ts"
import { makeRecords } from "../../layers/sop/SopStore.ts"
import { throwawayDatabase } from "../../layers/testing/database.ts"
import { mock } from "../../layers/testing/mock.ts"
import { currentCaller } from "../../services/Caller.ts"
import { sopConfig } from "../../services/config/sop.ts"
import type { SopFiles, SopRun, StepResult } from "../../services/Sop.ts"
import { SopEngine } from "../../services/SopEngine.ts"
import { SopStore } from "../../services/SopStore.ts"
import { SopWorkshop } from "../../services/SopWorkshop.ts"
import { makeDrive } from "../actors/sop/runActor.ts"
import { makeEngine } from "../actors/sop/SopEngine.ts"
import { makeWorkshop } from "../actors/sop/SopWorkshop.ts"

/** The text of each procedure's two files, by the name of its folder. */
export type SopSeed = Readonly<Record<string, SopFiles>>

const storeOf = (seed: SopSeed): SopStore["Type"] => {
  const library = new Map(Object.entries(seed))
  return {
    ...makeRecords(throwawayDatabase(), { self: "mock", isAlive: () => Effect.succeed(true) }),
    folders: (config) =>
      Effect.sync(() =>
        Array.from(library, ([folder, files]) => parseFiles(folder, files, config.default_execution_mode)),
      ),
    files: (_, folder) => Effect.sync(() => library.get(folder)),
    install: (_, folder, files) => Effect.sync(() => void library.set(folder, files)),
  }
}

export const mockSopWorkshop = (seed: SopSeed = {}) =>
  mock(
    SopWorkshop,
    makeWorkshop(storeOf(seed), (text) => text),
  )

export const mockSopStore = (seed: SopSeed = {}) => mock(SopStore, storeOf(seed))

/** The real gates and routing, with `work` in the place of each step that the engine would run. */
export const mockSopEngine = (
  seed: SopSeed = {},
  work: (run: SopRun) => StepResult = ({ piped }) => ({ status: "completed", output: piped }),
) => {
  const store = storeOf(seed)
  const config = Effect.map(currentCaller, ({ generation }) => sopConfig.of(generation))
  const drive = makeDrive(store, (run) => Effect.sync(() => work(run)), config)
  return mock(
    SopEngine,
    makeEngine({ store, drive, halt: () => Effect.void, tools: Effect.succeed([]), redact: (text) => text }),
  )
}
