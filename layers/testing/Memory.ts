import * as Effect from "effect/Effect"
import { Memory } from "../../services/Memory.ts"
import { MemoryError, MemoryPlane } from "../../services/MemoryPlane.ts"
import { makeMemory } from "../memory/Memory.ts"
import { makeMemoryPlane } from "../memory/MemoryPlane.ts"
import { callersPlaneName } from "../search/planes.ts"
import { throwawayDatabase } from "./database.ts"
import { mock } from "./mock.ts"

/** Contents by key. Every caller starts with a copy of its own. */
export type MemorySeed = Readonly<Record<string, string>>

const seededPlane = (seed: MemorySeed): MemoryPlane["Type"] => {
  const plane = makeMemoryPlane(throwawayDatabase(), () => new MemoryError({ message: "A mock has no embeddings." }))
  const memories = Object.entries(seed).map(([key, content]) => ({ key, content }))
  const seeded = new Set<string>()
  const ready = Effect.flatMap(callersPlaneName, (name) =>
    seeded.has(name) ? Effect.void : Effect.tap(plane.store(memories), () => seeded.add(name)),
  ).pipe(Effect.unsafeMakeSemaphore(1).withPermits(1))
  const afterSeeding =
    <Args extends Array<unknown>, A, E>(method: (...args: Args) => Effect.Effect<A, E>) =>
    (...args: Args) =>
      Effect.andThen(ready, () => method(...args))
  return {
    store: afterSeeding(plane.store),
    recall: afterSeeding(plane.recall),
    get: afterSeeding(plane.get),
    update: afterSeeding(plane.update),
    forget: afterSeeding(plane.forget),
    export: afterSeeding(plane.export),
    embed: afterSeeding(plane.embed),
    purge: afterSeeding(plane.purge),
  }
}

/** The real search and isolation, on a database in memory. */
export const mockMemoryPlane = (seed: MemorySeed = {}) => mock(MemoryPlane, seededPlane(seed))

export const mockMemory = (seed: MemorySeed = {}) => mock(Memory, makeMemory(seededPlane(seed)))
