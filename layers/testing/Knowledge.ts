import { Knowledge, type NewNode } from "../../services/Knowledge.ts"
import { makeKnowledge } from "../knowledge/Knowledge.ts"
import * as Effect from "effect/Effect"
import { seedingEachPlane, throwawayDatabase } from "./database.ts"
import { mock } from "./mock.ts"

/** The real graph, on a database in memory. Every caller starts with its own copy of the seed. */
export const mockKnowledge = (seed: ReadonlyArray<NewNode> = []) => {
  const graph = makeKnowledge(throwawayDatabase())
  const seeded = seedingEachPlane(Effect.forEach(seed, graph.capture))
  return mock(Knowledge, {
    capture: seeded(graph.capture),
    get: seeded(graph.get),
    search: seeded(graph.search),
    relate: seeded(graph.relate),
    neighbours: seeded(graph.neighbours),
    experts: seeded(graph.experts),
    stats: seeded(graph.stats),
  })
}
