import { describe, expect, it } from "@effect/vitest"
import * as Deferred from "effect/Deferred"
import * as Effect from "effect/Effect"
import * as Fiber from "effect/Fiber"
import * as Schema from "effect/Schema"
import * as TestClock from "effect/TestClock"
import { layer } from "../../layers/actors/local.ts"
import { type ActorKind, Actors, type Reply } from "../../src/index.ts"

const counted = { success: Schema.Number, failure: Schema.String }
class Add extends Schema.TaggedRequest<Add>()("Add", { payload: { amount: Schema.Number }, ...counted }) {}
class Read extends Schema.TaggedRequest<Read>()("Read", { payload: {}, ...counted }) {}
class Crash extends Schema.TaggedRequest<Crash>()("Crash", { payload: {}, ...counted }) {}
const Counter: ActorKind<Add | Read | Crash> = { name: "Counter", messages: [Add, Read, Crash], control: ["Read"] }

const counters = Effect.gen(function* () {
  const actors = yield* Actors
  const lifecycle: Array<string> = []
  const gate = yield* Effect.makeLatch(true)
  yield* actors.register(Counter, (self) => {
    let total = 0
    lifecycle.push(`load ${self.id}`)
    return Effect.as(
      Effect.addFinalizer(() => Effect.sync(() => lifecycle.push(`unload ${self.id}`))),
      {
        Add: ({ amount }: Add, reply: Reply<Add>) => {
          const before = total
          if (amount < 0) return Effect.fail("negative")
          return Effect.andThen(gate.whenOpen(Effect.yieldNow()), () =>
            Deferred.succeed(reply, (total = before + amount)),
          )
        },
        Read: (_, reply) => Deferred.succeed(reply, total),
        Crash: () => self.fork(Effect.dieMessage("broke")),
      },
    )
  })
  const add = (id: string, amount = 1) => actors.ask(Counter, id, new Add({ amount }))
  return { actors, lifecycle, gate, add }
})

describe("local actors", () => {
  it.scoped("unload those unused for longest when there are many", () =>
    Effect.gen(function* () {
      const { add, lifecycle } = yield* counters
      for (let id = 0; id < 1500; id++) yield* Effect.all([add(String(id)), add("often")])
      expect(lifecycle).toContain("unload 0")
      expect(lifecycle).not.toContain("unload 1400")
      expect(yield* add("often")).toBe(1501)
    }).pipe(Effect.provide(layer)),
  )

  it.scoped("handle one message at a time, and keep their state apart", () =>
    Effect.gen(function* () {
      const { add } = yield* counters
      const totals = yield* Effect.all([add("a"), add("a"), add("b"), add("a")], { concurrency: "unbounded" })
      expect(totals).toEqual([1, 2, 1, 3])
      expect(yield* Effect.flip(add("a", -1))).toBe("negative")
      expect(yield* add("a")).toBe(4)
    }).pipe(Effect.provide(layer)),
  )

  it.scoped("restart on the next message after a child dies", () =>
    Effect.gen(function* () {
      const { actors, add, lifecycle } = yield* counters
      yield* add("a")
      expect(yield* Effect.flip(actors.ask(Counter, "a", new Crash()))).toMatchObject({ reason: "crashed" })
      expect(yield* add("a")).toBe(1)
      expect(lifecycle).toEqual(["load a", "unload a", "load a"])
    }).pipe(Effect.provide(layer)),
  )

  it.scoped("refuse past a full inbox, but for control messages", () =>
    Effect.gen(function* () {
      const { actors, add, gate } = yield* counters
      yield* gate.close
      const flood = yield* Effect.forkAll(Effect.replicate(Effect.either(add("a")), 1100))
      yield* TestClock.adjust(1)
      const read = yield* Effect.fork(actors.ask(Counter, "a", new Read()))
      yield* TestClock.adjust(1)
      yield* gate.open
      const refused = (yield* Fiber.join(flood)).flatMap((each) => (each._tag === "Left" ? [each.left] : []))
      expect(refused[0]).toMatchObject({ reason: "full" })
      expect(yield* Fiber.join(read)).toBe(1100 - refused.length)
    }).pipe(Effect.provide(layer)),
  )

  it.scoped("unload when idle", () =>
    Effect.gen(function* () {
      const { add, lifecycle } = yield* counters
      yield* add("a")
      yield* TestClock.adjust("2 hours")
      expect(lifecycle).toEqual(["load a", "unload a"])
    }).pipe(Effect.provide(layer)),
  )
})
