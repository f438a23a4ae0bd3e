import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { currentCaller } from "../../services/Caller.ts"
import { Canvas, CanvasError } from "../../services/Canvas.ts"
import { newId } from "../../services/Id.ts"
import { callersPlaneName } from "../search/planes.ts"
import { Database } from "../stores/Database.ts"
import { canvasStore } from "./store.ts"
import { Viewers } from "./Viewers.ts"

const maxCanvases = 100
const maxBytes = 2 ** 20

const invalid = (message: string) => new CanvasError({ reason: "invalid", message })

const keyOf = (id: string) =>
  /^\P{Cc}{1,100}$/u.test(id)
    ? Effect.map(callersPlaneName, (plane) => plane + id)
    : invalid("A canvas's name has 1 to 100 printable characters.")

export const makeCanvas = (
  database: Database["Type"],
  viewers: Pick<Viewers["Type"], "changed" | "evaluate">,
): Canvas["Type"] => {
  const { write, find } = canvasStore(database)
  return {
    render: Effect.fnUntraced(function* (id, { type, content }) {
      const key = yield* keyOf(id)
      if (Buffer.byteLength(content) > maxBytes) return yield* invalid("A canvas holds at most 1 MiB.")
      const { owner, audience } = yield* currentCaller
      const plane = yield* callersPlaneName
      const row = [key, plane, id, owner, audience, newId("v"), yield* Clock.currentTimeMillis, type, content]
      yield* write(
        Effect.fnUntraced(function* (query) {
          const others = yield* query("SELECT 1 FROM canvases WHERE plane = ? AND key <> ?", [plane, key])
          if (others.length >= maxCanvases) return yield* invalid(`There are ${maxCanvases} canvases. Clear one first.`)
          yield* query("DELETE FROM canvases WHERE key = ?", [key])
          yield* query("INSERT INTO canvases VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", row)
        }),
      )
      yield* viewers.changed(key)
    }),
    snapshot: (id) =>
      Effect.map(Effect.flatMap(keyOf(id), find), (found) => found && { type: found.type, content: found.content }),
    clear: Effect.fnUntraced(function* (id) {
      const key = yield* keyOf(id)
      const removed = yield* write((query) => query("DELETE FROM canvases WHERE key = ? RETURNING key", [key]))
      yield* viewers.changed(key)
      return removed.length > 0
    }),
    evaluate: Effect.fnUntraced(function* (id, expression) {
      const key = yield* keyOf(id)
      if (!(yield* find(key)))
        return yield* new CanvasError({ reason: "empty", message: `Canvas ${id} is empty. Render it first.` })
      const result = yield* viewers.evaluate(key, expression)
      if ("error" in result) return yield* new CanvasError({ reason: "script", message: result.error })
      // The page's own scripts can replace `JSON.stringify`.
      return yield* Effect.try({
        try: (): unknown => (result.json === undefined ? undefined : JSON.parse(result.json)),
        catch: () => new CanvasError({ reason: "script", message: "The page's answer is not JSON." }),
      })
    }),
  }
}

export const layer: Layer.Layer<Canvas, never, Database | Viewers> = Layer.effect(
  Canvas,
  Effect.zipWith(Database, Viewers, makeCanvas),
)
