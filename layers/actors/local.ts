import * as Effect from "effect/Effect"
import * as Fiber from "effect/Fiber"
import * as Layer from "effect/Layer"
import { ActorError, type ActorMessage, Actors } from "../../services/Actors.ts"
import { makeFork } from "../fork.ts"
import { Cell, type Handle, type Host } from "./cell.ts"

const inboxSize = 1024
const unloadAfterMs = 10 * 60_000
const mostLoaded = 1024

interface Population {
  readonly host: Host
  readonly cells: Map<string, Cell>
}

const stopped = (what: string) => new ActorError({ reason: "stopped", message: `${what} has stopped.` })

/** Memory stays flat however many conversations pass. A busy actor is never unloaded, and goes to the back. */
const unloadOldest = ({ cells }: Population) => {
  let looks = 4
  for (const [id, cell] of cells) {
    if (cells.size < mostLoaded || looks-- === 0) return
    cells.delete(id)
    cells.set(id, cell)
    if (cell.idleMs() >= 0) cell.stop(stopped("The actor"))
  }
}

export const make = Effect.gen(function* () {
  const fork = yield* Effect.interruptible(makeFork)
  const clock = yield* Effect.clock
  const kinds = new Map<string, Population>()

  // It sleeps only while an actor is loaded, so an idle runtime has no timer.
  const anyLoaded = yield* Effect.makeLatch()
  const unloadIdle = Effect.sync(() => {
    const cells = [...kinds.values()].flatMap((kind) => [...kind.cells.values()])
    for (const cell of cells) if (cell.idleMs() >= unloadAfterMs) cell.stop(stopped("The actor"))
    if (cells.length === 0) anyLoaded.unsafeClose()
  })
  yield* anyLoaded
    .whenOpen(Effect.delay(unloadIdle, unloadAfterMs / 2))
    .pipe(Effect.forever, Effect.interruptible, Effect.forkScoped)

  const ask = (name: string, id: string, message: ActorMessage, isControl: boolean): Effect.Effect<unknown, unknown> =>
    Effect.suspend(() => {
      const kind = kinds.get(name)
      if (!kind) return stopped(`The runtime of ${name} ${id}`)
      const cell = kind.cells.get(id) ?? new Cell(id, kind.host)
      const gone = cell.whenGone()
      if (gone) return Effect.andThen(gone, ask(name, id, message, isControl))
      if (!isControl && cell.inbox.length >= inboxSize) {
        return new ActorError({
          reason: "full",
          message: `${name} ${id} has ${inboxSize} messages waiting. Try later.`,
        })
      }
      // The map's order is that of last use.
      if (!kind.cells.delete(id) && kind.cells.size >= mostLoaded) unloadOldest(kind)
      kind.cells.set(id, cell)
      anyLoaded.unsafeOpen()
      return cell.ask(message)
    })

  const actors = Actors.of({
    register: (kind, behaviour) =>
      Effect.suspend(() => {
        const cells = new Map<string, Cell>()
        const host: Host = {
          fork,
          now: () => clock.unsafeCurrentTimeMillis(),
          forget: (id) => cells.delete(id),
          activate: (self) =>
            Effect.map(
              behaviour(self),
              (handlers): Handle =>
                (message, reply) =>
                  (Reflect.get(handlers, message._tag) as Handle)(message, reply),
            ),
        }
        kinds.set(kind.name, { host, cells })
        return Effect.addFinalizer(() => {
          kinds.delete(kind.name)
          return Fiber.awaitAll([...cells].map(([id, cell]) => cell.stop(stopped(`${kind.name} ${id}`))))
        })
      }),
    // `Handlers` ties each message to the types of its reply, which an inbox of mixed messages forgets.
    ask: (kind, id, message) =>
      ask(kind.name, id, message, kind.control.includes(message._tag)) as Effect.Effect<never>,
  })
  const cellOf = (name: string, id: string) => kinds.get(name)?.cells.get(id)
  return {
    actors,
    stateOf: (name: string, id: string) => {
      const cell = cellOf(name, id)
      return cell && (cell.idleMs() < 0 ? "busy" : "idle")
    },
    evict: (name: string, id: string) => void cellOf(name, id)?.stop(stopped(`${name} ${id}`)),
  }
})

export const layer: Layer.Layer<Actors> = Layer.scoped(
  Actors,
  Effect.map(make, ({ actors }) => actors),
)
