import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { Briefing, type BriefingSource } from "../../services/Briefing.ts"

export const layer: Layer.Layer<Briefing> = Layer.sync(Briefing, () => {
  let sources: ReadonlyArray<BriefingSource> = []
  return Briefing.of({
    add: (source) =>
      Effect.acquireRelease(
        Effect.sync(() => void (sources = [...sources, source])),
        () => Effect.sync(() => (sources = sources.filter((each) => each !== source))),
      ),
    sources: () => sources,
  })
})
