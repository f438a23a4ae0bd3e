import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { callerWith } from "../../services/Caller.ts"
import { type Generation, valueAt } from "../../services/config/Section.ts"
import { ToolCalls } from "../../services/ToolCalls.ts"
import { type ToolSource, ToolSources, type Want } from "../../services/ToolSources.ts"

export const layer: Layer.Layer<ToolSources> = Layer.sync(ToolSources, () => {
  const sources: Array<ToolSource> = []
  return {
    add: (source) => void sources.push(source),
    sync: (generation, want) =>
      sources.reduce((before, source) => {
        const work = source(generation, want)
        return work === Effect.void ? before : Effect.zipRight(before, work)
      }, Effect.void),
  }
})

/** The registry, brought up to date before each look at it. */
export const synced: Layer.Layer<ToolCalls, never, ToolCalls | ToolSources> = Layer.effect(
  ToolCalls,
  Effect.zipWith(ToolCalls, ToolSources, (inner, { sync }) => {
    const after = <A, E>(want: Want, effect: Effect.Effect<A, E>) =>
      callerWith(({ generation }) => {
        const work = sync(generation, want)
        return work === Effect.void ? effect : Effect.zipRight(work, effect)
      })
    return ToolCalls.of({
      ...inner,
      list: (principal, generation, want = "known") =>
        Effect.suspend(() => Effect.zipRight(sync(generation, want), inner.list(principal, generation))),
      offer: (want = "known") => after(want, inner.offer()),
      call: (request) => after({ tool: request.name }, inner.call(request)),
    })
  }),
)

/** Leaves a source, and so its code, alone until the config first holds this key. */
export const onceConfigured = (key: string, source: ToolSource): ToolSource => {
  let isConfigured = false
  let checked: Generation | undefined
  return (generation, want) => {
    if (generation !== checked) isConfigured ||= valueAt((checked = generation), key) !== undefined
    return isConfigured ? source(generation, want) : Effect.void
  }
}
