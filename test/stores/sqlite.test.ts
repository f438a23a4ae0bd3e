import { describe, expect, it } from "@effect/vitest"
import * as Effect from "effect/Effect"
import { readFileSync, statSync } from "node:fs"
import { join } from "node:path"
import { Chela, Journal } from "../../src/index.ts"
import { folder } from "../support/folders.ts"

const header = { id: "s", kind: "conversation", owner: "ada", audience: "personal", title: "" } as const
const openIn = (home: string) =>
  Effect.provide(Effect.scoped(Effect.flatMap(Journal, (journal) => journal.open(header))), Chela.runtime({ home }))

describe("the database's file", () => {
  it.effect("is for its user's eyes only", () => {
    const home = join(folder(), "new")
    return Effect.map(openIn(home), () =>
      expect([home, join(home, "chela.db")].map((path) => statSync(path).mode & 0o777)).toEqual([0o700, 0o600]),
    )
  })

  it.effect("is left alone when it is damaged", () => {
    const damaged = "not a database ".repeat(100)
    const home = folder({ "chela.db": damaged })
    return Effect.map(Effect.flip(openIn(home)), ({ message }) => {
      expect(message).toContain("damaged")
      expect(readFileSync(join(home, "chela.db"), "utf8")).toBe(damaged)
    })
  })
})
