import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { Memory } from "../../services/Memory.ts"
import { MemoryPlane } from "../../services/MemoryPlane.ts"

export const makeMemory = (plane: MemoryPlane["Type"]): Memory["Type"] => ({
  store: (memories) => plane.store(memories),
  recall: (request) => plane.recall(request),
  forget: (name) => plane.forget(name),
})

export const layer: Layer.Layer<Memory, never, MemoryPlane> = Layer.effect(Memory, Effect.map(MemoryPlane, makeMemory))
