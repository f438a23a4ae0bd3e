import { expect, it } from "@effect/vitest"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Stream from "effect/Stream"
import { describe } from "vitest"
import { Chela, Files, Workspace } from "../../src/index.ts"
import { asCaller, type FileSeed, mockFiles } from "../../src/testing.ts"
import { folder } from "../support/folders.ts"

const seed = { "a.txt": "one\ntwo\nthree\n", "src/b.ts": "Two\ntwo two\n", "src/deep/c.md": "none" }

const implementations = {
  live: (files: FileSeed) => ({ workspace: folder(files), layer: Layer.orDie(Chela.runtime({})) }),
  mock: (files: FileSeed) => ({ workspace: "/workspace", layer: mockFiles(files).withWorkspace }),
}

const reasonOf = <A>(effect: Effect.Effect<A, { readonly _tag: string; readonly reason?: string }>) =>
  Effect.match(effect, { onSuccess: () => "succeeded", onFailure: ({ _tag, reason }) => reason ?? _tag })

describe.each(Object.entries(implementations))("Workspace and Files contract, %s", (_, implementation) => {
  const test = (
    name: string,
    body: (workspace: Workspace["Type"], files: Files["Type"]) => Effect.Effect<void, unknown>,
  ) =>
    it.live(name, () => {
      const { workspace, layer } = implementation(seed)
      const run = Effect.flatMap(Effect.all([Workspace, Files]), (services) => body(...services))
      return Effect.provide(asCaller(run, { workspace, notes: new Map() }), layer)
    })

  test(
    "reads back, streams and removes what was written",
    Effect.fnUntraced(function* (workspace) {
      expect(yield* workspace.write("new/é.txt", "é")).toMatchObject({ kind: "file", size: 2 })
      expect([...(yield* workspace.read("new/é.txt"))]).toEqual([0xc3, 0xa9])
      expect(yield* Stream.mkString(Stream.decodeText(yield* workspace.stream("new/é.txt")))).toBe("é")
      yield* workspace.remove("new/é.txt")
      expect(yield* reasonOf(workspace.stat("new/é.txt"))).toBe("missing")
    }),
  )

  test(
    "lists folders first, in pages",
    Effect.fnUntraced(function* (workspace) {
      expect((yield* workspace.list(".")).entries).toEqual([
        { name: "src", kind: "folder" },
        { name: "a.txt", kind: "file", size: 14 },
      ])
      expect(yield* workspace.list("src", { skip: 1, limit: 1 })).toMatchObject({
        entries: [{ name: "b.ts" }],
        total: 2,
      })
    }),
  )

  test(
    "gives each failure its reason",
    Effect.fnUntraced(function* (workspace) {
      const attempts = [
        reasonOf(workspace.read("src")),
        reasonOf(workspace.list("a.txt")),
        reasonOf(workspace.write("a.txt/b", "")),
        reasonOf(workspace.read("a.txt", { maxBytes: 3 })),
        reasonOf(workspace.remove("nothing")),
        reasonOf(workspace.write("../out", "")),
      ]
      expect(yield* Effect.all(attempts)).toEqual([
        "wrong_kind",
        "wrong_kind",
        "wrong_kind",
        "too_large",
        "missing",
        "Refused",
      ])
    }),
  )

  test(
    "loses none of many updates at once",
    Effect.fnUntraced(function* (workspace) {
      const grow = workspace.update("n", (current) =>
        Effect.as(Effect.yieldNow(), { bytes: new Uint8Array((current?.length ?? 0) + 1) }),
      )
      yield* Effect.replicateEffect(grow, 20, { concurrency: "unbounded" })
      expect((yield* workspace.stat("n")).size).toBe(20)
    }),
  )

  test(
    "reads a range and says where to go on",
    Effect.fnUntraced(function* (_workspace, files) {
      const page = yield* files.read({ path: "a.txt", offset: 2, limit: 1, maxChars: 100 })
      expect(page).toMatchObject({ lines: ["two"], totalLines: 3, next: { offset: 3 } })
      expect(yield* reasonOf(files.read({ path: "a.txt", offset: 9, maxChars: 100 }))).toBe("invalid")
    }),
  )

  test(
    "replaces only what was read and has not changed",
    Effect.fnUntraced(function* (workspace, files) {
      expect(yield* reasonOf(files.write("a.txt", "x"))).toBe("invalid")
      yield* files.read({ path: "a.txt", maxChars: 100 })
      yield* files.edit("a.txt", [{ oldText: "one", newText: "1" }])
      expect(yield* files.write("a.txt", "x")).toEqual({ path: "a.txt", size: 1, created: false })
      yield* workspace.write("a.txt", "someone else's")
      expect(yield* reasonOf(files.write("a.txt", "y"))).toBe("changed")
    }),
  )

  test(
    "makes all edits or none",
    Effect.fnUntraced(function* (workspace, files) {
      const first = { oldText: "one", newText: "$& $1" }
      expect(yield* reasonOf(files.edit("a.txt", [first, { oldText: "four", newText: "4" }]))).toBe("invalid")
      yield* files.edit("a.txt", [first, { afterLine: "end", newText: "four" }])
      expect(new TextDecoder().decode(yield* workspace.read("a.txt"))).toBe("$& $1\ntwo\nthree\nfour\n")
    }),
  )

  test(
    "finds files, lines and counts, sorted",
    Effect.fnUntraced(function* (_workspace, files) {
      expect((yield* files.findFiles({ glob: "*.{ts,md}", maxResults: 9 })).items).toEqual([
        { path: "src/b.ts" },
        { path: "src/deep/c.md" },
      ])
      expect(yield* files.findFiles({ maxResults: 1 })).toMatchObject({ items: [{ path: "a.txt" }], truncated: true })
      expect((yield* files.findLines({ pattern: "^two$", after: 1, maxResults: 9 })).items).toEqual([
        { path: "a.txt", line: 2, text: "two", matched: true },
        { path: "a.txt", line: 3, text: "three", matched: false },
      ])
      const counted = yield* files.countLines({ pattern: "two", caseSensitive: false, path: "src", maxResults: 9 })
      expect(counted.items).toEqual([{ path: "src/b.ts", count: 2 }])
      expect(yield* reasonOf(files.findLines({ pattern: "(", maxResults: 9 }))).toBe("invalid")
    }),
  )
})
