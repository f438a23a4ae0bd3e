import { describe, expect, it } from "@effect/vitest"
import * as Effect from "effect/Effect"
import { readFileSync, statSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { Chela, Journal } from "../../src/index.ts"
import { cli } from "../support/cli.ts"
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

  it("is never taken for an empty one when it was cut off", async () => {
    const chela = cli()
    await chela.run("cron", "add", "Go", "--every", "1h")
    const path = join(chela.home, "chela.db")
    const whole = readFileSync(path)
    const half = whole.subarray(0, whole.length / 2)
    writeFileSync(path, half)
    const [daemon, list] = [await chela.run("daemon", "run", "--port", "0"), await chela.run("cron", "list")]
    expect([daemon.code, list.code, daemon.stderr]).toEqual([1, 1, expect.stringMatching(/malformed|damaged/)])
    expect(readFileSync(path).equals(half)).toBe(true)
  })
})
