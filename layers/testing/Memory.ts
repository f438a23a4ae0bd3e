import { Memory } from "../../services/Memory.ts"
import { MemoryError, MemoryPlane } from "../../services/MemoryPlane.ts"
import { makeMemory } from "../memory/Memory.ts"
import { makeMemoryPlane } from "../memory/MemoryPlane.ts"
import { seedingEachPlane, throwawayDatabase } from "./database.ts"
import { mock } from "./mock.ts"

/** Contents by key. Every caller starts with a copy of its own. */
export type MemorySeed = Readonly<Record<string, string>>

const seededPlane = (seed: MemorySeed): MemoryPlane["Type"] => {
  const plane = makeMemoryPlane(throwawayDatabase(), () => new MemoryError({ message: "A mock has no embeddings." }))
  const memories = Object.entries(seed).map(([key, content]) => ({ key, content }))
  const seeded = seedingEachPlane(plane.store(memories))
  return {
    store: seeded(plane.store),
    recall: seeded(plane.recall),
    get: seeded(plane.get),
    update: seeded(plane.update),
    forget: seeded(plane.forget),
    export: seeded(plane.export),
    embed: seeded(plane.embed),
    purge: seeded(plane.purge),
  }
}

/** The real search and isolation, on a database in memory. */
export const mockMemoryPlane = (seed: MemorySeed = {}) => mock(MemoryPlane, seededPlane(seed))

export const mockMemory = (seed: MemorySeed = {}) => mock(Memory, makeMemory(seededPlane(seed)))
