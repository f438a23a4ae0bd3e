import { expect, it } from "@effect/vitest"
import * as Effect from "effect/Effect"
import { Chela, HomeData } from "../../src/index.ts"
import { asCaller, mockHomeData } from "../../src/testing.ts"
import { contract } from "../support/contract.ts"
import { folder } from "../support/folders.ts"

contract<HomeData, []>(
  "HomeData",
  { live: () => Chela.runtime({ home: folder() }), mock: () => mockHomeData().layer },
  (layer) => {
    it.live("lists and verifies what it made, by name alone, and for the Personal audience alone", () =>
      Effect.gen(function* () {
        const home = yield* HomeData
        const [first, second] = [yield* home.backUp(), yield* home.backUp()]
        expect(yield* home.backups()).toEqual([second, first])
        expect(yield* home.verify(first.name)).toEqual(first)
        expect((yield* Effect.flip(home.requestRestore(`../backups/${first.name}`))).message).toContain("no backup")
        expect((yield* Effect.flip(asCaller(home.stats(), { audience: "team" }))).message).toContain("Personal")
      }).pipe(asCaller, Effect.provide(layer())),
    )
  },
)
