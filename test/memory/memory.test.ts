import { describe, expect, it } from "@effect/vitest"
import * as Effect from "effect/Effect"
import * as TestClock from "effect/TestClock"
import { builtins, Chela, MemoryPlane } from "../../src/index.ts"
import { asCaller, mockMemory, mockMemoryPlane, runTool, type TestCaller } from "../../src/testing.ts"
import { cli } from "../support/cli.ts"
import { contract } from "../support/contract.ts"
import { folder } from "../support/folders.ts"

const store = (memories: Record<string, string>, caller?: TestCaller) =>
  Effect.flatMap(MemoryPlane, (plane) =>
    asCaller(plane.store(Object.entries(memories).map(([key, content]) => ({ key, content }))), caller),
  )
const keysFor = (query: string, caller?: TestCaller) =>
  Effect.flatMap(MemoryPlane, (plane) => asCaller(plane.recall({ query, limit: 5 }), caller)).pipe(
    Effect.map(({ memories }) => memories.map(({ key }) => key)),
  )

const findable = [
  ["我喜欢喝咖啡", "咖啡", "我喜欢什么咖啡？"],
  ["他每天都泡茶", "茶"],
  ["東京でラーメンを食べた", "ラーメン", "ﾗｰﾒﾝ", "東京"],
  ["나는 커피를 좋아해", "커피"],
  ["ฉันชอบดื่มกาแฟ", "กาแฟ"],
  ["У меня есть собака", "СОБАКУ"],
  ["أحب القَهْوَة", "قهوة"],
  ["मुझे किताबें पसंद हैं", "किताबें"],
  ["Crème brûlée in der Hauptstraße", "creme brulee", "HAUPTSTRASSE", "cre\u0300me"],
  ["İstanbul'da yaşıyor", "istanbul", "yasiyor"],
  ["She deploys on Fridays", "deployed friday?"],
  ["Prefers C++ at work", "c++"],
  ["Writes C# too", "C#"],
  ["Mail ada@example.org about v2.10", "ada@example.org", "v2.10"],
  ["Call getUserName first", "getusername", "user name"],
  ["Loves 🦀", "🦀"],
  ["Signs with :-) always", ":-)"],
  ["用Python写脚本", "python", "脚本"],
] as const

contract<MemoryPlane, []>(
  "MemoryPlane",
  { live: () => Chela.runtime({ home: folder() }), mock: () => mockMemoryPlane().layer },
  (layer) => {
    const test = <E>(name: string, body: () => Effect.Effect<void, E, MemoryPlane>) =>
      it.effect(name, () => Effect.provide(body(), layer()))

    test("finds text in any script, however it is typed", () =>
      Effect.gen(function* () {
        yield* store(Object.fromEntries(findable.map(([content], i) => [`k${i}`, content])))
        for (const [i, [, ...queries]] of findable.entries()) {
          for (const query of queries) expect([query, (yield* keysFor(query))[0]]).toEqual([query, `k${i}`])
        }
        expect(yield* keysFor("足球")).toEqual([])
      }))

    test("takes no character of a query for syntax", () =>
      Effect.gen(function* () {
        yield* store({ a: "the rocket launch", b: "unrelated" })
        const queries = ['"rocket', "rocket AND", "NEAR(rocket", "terms:rocket*", "-rocket^", "rocket'; --\0\ud83e"]
        for (const query of queries) expect(yield* keysFor(query)).toEqual(["a"])
        for (const query of ["%", "_", '"', "\\", "("]) expect(yield* keysFor(query)).toEqual([])
      }))

    test("replaces by key, keeps the id, and no longer finds the old words", () =>
      Effect.gen(function* () {
        const [first] = yield* store({ café: "likes tea" })
        const [second] = yield* store({ "cafe\u0301 ": "likes water" })
        expect(second).toMatchObject({ id: first?.id, key: "café", replaced: true })
        expect([yield* keysFor("tea"), yield* keysFor("water")]).toEqual([[], ["café"]])
      }))

    test("keeps a private fact from another owner, another audience and another plane", () =>
      Effect.gen(function* () {
        const plane = yield* MemoryPlane
        const [secret] = yield* store({ pin: "door code 4711" }, { owner: "ada" })
        const others = [{ owner: "bob" }, { owner: "ada", audience: "public" }, { owner: "ada", plane: "p" }] as const
        for (const other of others) {
          yield* store({ pin: "mine" }, other)
          expect(yield* keysFor("door code", other)).toEqual([])
          expect(yield* asCaller(plane.get(secret?.id ?? ""), other)).toBeUndefined()
          expect(yield* asCaller(plane.export({}), other)).toMatchObject([{ content: "mine" }])
          expect(yield* asCaller(plane.purge({}), other)).toBe(1)
        }
        expect(yield* keysFor("door code", { owner: "ada" })).toEqual(["pin"])
      }))

    test("finds an old memory by words that are each common", () =>
      Effect.gen(function* () {
        const filler = Array.from({ length: 4400 }, (_, i) => [`n${i}`, i % 2 ? "red apple" : "green pear"])
        yield* store({ old: "red pear", ...Object.fromEntries(filler) })
        expect((yield* keysFor("red pear"))[0]).toBe("old")
      }))

    test("stores all of a batch or none, and edits only text that occurs once", () =>
      Effect.gen(function* () {
        const plane = yield* MemoryPlane
        const tooLong = yield* Effect.flip(store({ a: "fine", b: "x".repeat(200_001) }))
        expect([tooLong.message, yield* keysFor("*")]).toEqual([expect.stringContaining("200000"), []])
        yield* store({ a: "one two two" })
        const edit = (oldText: string) => asCaller(plane.update("a", { oldText, newText: "$&" }))
        expect((yield* Effect.flip(edit("two"))).message).toContain("2 times")
        expect((yield* edit("one")).content).toBe("$& two two")
      }))
  },
)

describe("the memory tools", () => {
  it.effect("bound a search by dates, and refuse a date that does not exist", () =>
    Effect.gen(function* () {
      for (const day of ["2025-03-01", "2025-03-02", "2025-03-03"]) {
        yield* TestClock.setTime(Date.parse(`${day}T12:00Z`))
        yield* runTool(builtins.memory_store, { key: day, content: "standup notes" })
      }
      const recall = (input: object) => runTool(builtins.memory_recall, input)
      const oneDay = yield* recall({ query: "standup", since: "2025-03-02", until: "2025-03-02" })
      expect(oneDay.output).toBe("- [core] 2025-03-02: standup notes (2025-03-02, 100%)")
      expect((yield* recall({ limit: 1 })).data).toMatchObject([{ key: "2025-03-03" }])
      expect((yield* recall({ since: "2025-02-30" })).error).toContain("Expected a time")
      expect((yield* recall({ since: "2025-03-03", until: "2025-03-01" })).error).toContain("later than")
    }).pipe(Effect.provide(mockMemory().layer)),
  )

  it("remember across processes, forget, and ask before a purge", async () => {
    const { call } = cli()
    await call("memory_store", { key: "drink", content: "我喜欢喝咖啡" })
    expect((await call("memory_recall", { query: "咖啡" })).output).toContain("我喜欢喝咖啡")
    expect((await call("memory_purge", { namespace: "default" })).success).toBe(false)
    expect((await call("memory_forget", { key: "drink" })).data).toEqual({ existed: true })
    expect((await call("memory_recall", { query: "咖啡" })).output).toBe("No memories found.")
  })
})
