import { expect, it } from "@effect/vitest"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Stream from "effect/Stream"
import { hash, verify } from "node:crypto"
import { rmSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { Audit, Chela, Journal, type Receipt, type ReceiptFacts } from "../../src/index.ts"
import { mockAudit } from "../../src/testing.ts"
import { cli } from "../support/cli.ts"
import { contract } from "../support/contract.ts"
import { alter } from "../support/database.ts"
import { folder } from "../support/folders.ts"
import { modelServer } from "../support/modelServer.ts"

const facts = (tool: string, outcome: ReceiptFacts["outcome"] = "succeeded"): ReceiptFacts => ({
  callId: "call",
  tool,
  origin: "model",
  owner: "local",
  audience: "personal",
  authority: "default",
  outcome,
  input: `{"path":"${tool}.TXT"}`,
})

const record = Effect.fnUntraced(function* (id: string, calls: ReadonlyArray<ReceiptFacts>) {
  const { log } = yield* (yield* Journal).open({ id, kind: "calls", owner: "local", audience: "personal", title: "" })
  for (const call of calls) log.sign(call, "")
  yield* log.flush
}, Effect.scoped)

const seed = { a: [facts("read"), facts("shell", "denied")], b: Array.from({ length: 1500 }, () => facts("write")) }

contract<Audit, []>(
  "Audit",
  {
    live: () =>
      Layer.provideMerge(
        Layer.effectDiscard(Effect.andThen(record("a", seed.a), record("b", seed.b))),
        Chela.runtime({}),
      ),
    mock: () => mockAudit(seed).layer,
  },
  (layer) =>
    it.live("verifies, searches and streams", () =>
      Effect.gen(function* () {
        const audit = yield* Audit
        expect(yield* audit.verify()).toMatchObject({ ok: true, receipts: 1502, sessions: 2 })
        expect(yield* audit.search({ outcome: "denied" }, 9)).toMatchObject([{ session: "a", index: 2 }])
        expect(yield* audit.search({ text: "read.txt" }, 9)).toMatchObject([{ tool: "read" }])
        expect(yield* audit.search({ session: "b" }, 2)).toMatchObject([{ index: 1500 }, { index: 1499 }])
        expect(yield* audit.search({ until: 0 }, 9)).toEqual([])
        expect(yield* Stream.runCount(yield* audit.receipts({ tool: "write" }))).toBe(1500)
      }).pipe(Effect.provide(layer())),
    ),
)

const sql = (text: string) => (home: string) => alter(home, text)
const second = "session = 'a' AND seq = 2"
const lastRun = "DELETE FROM receipts WHERE session = 'a' AND seq > 3; DELETE FROM seals WHERE body LIKE '%[\"a\",4,%'"

const tamperings: ReadonlyArray<readonly [string, (home: string) => void, RegExp]> = [
  [
    "an edited receipt",
    sql(`UPDATE receipts SET body = replace(body, 'denied', 'succeeded') WHERE ${second}`),
    /a: receipt 2 was edited/,
  ],
  ["a receipt that is no JSON", sql(`UPDATE receipts SET body = 'null' WHERE ${second}`), /a: receipt 2 was edited/],
  [
    "a changed signature",
    sql(`UPDATE receipts SET body = replace(body, '"signature":"', '"signature":"AAAA') WHERE ${second}`),
    /not signed/,
  ],
  ["a removed receipt", sql(`DELETE FROM receipts WHERE ${second}`), /a: receipt 2 is missing/],
  [
    "a removed last receipt",
    sql("DELETE FROM receipts WHERE session = 'a' AND seq = 4"),
    /receipt 4 is (missing|not the one)/,
  ],
  ["a removed session", sql("DELETE FROM receipts WHERE session = 'b'"), /b: receipt 1 is missing/],
  [
    "swapped receipts",
    sql(
      "UPDATE receipts SET seq = -seq WHERE session = 'a' AND seq < 3; UPDATE receipts SET seq = 3 + seq WHERE seq < 0",
    ),
    /out of order/,
  ],
  [
    "an edited seal",
    sql(`UPDATE seals SET body = replace(body, '["b",1,', '["b",0,') WHERE seq = 1`),
    /seal 1 was edited/,
  ],
  ["a database cut back to an earlier seal", sql(lastRun), /seal \d is missing/],
  ["an emptied database", sql("DELETE FROM receipts; DELETE FROM seals"), /seal 1 to \d are missing/],
  ["a removed head", (home) => rmSync(join(home, "audit/head.json")), /head .*missing/],
  [
    "an edited head",
    (home) => writeFileSync(join(home, "audit/head.json"), '{"index":1,"signature":""}'),
    /head .*(edited|forged)/,
  ],
]

it.live.each(tamperings)("detects %s, also once Chela has run again", ([, tamper, expected]) =>
  Effect.gen(function* () {
    const home = folder()
    const run = <A, E>(effect: Effect.Effect<A, E, Chela.Services>) => Effect.provide(effect, Chela.runtime({ home }))
    const verified = run(Effect.flatMap(Audit, (audit) => audit.verify()))
    yield* run(Effect.andThen(record("a", [...seed.a, facts("edit")]), record("b", [facts("read")])))
    yield* run(record("a", [facts("last")]))
    expect(yield* verified).toMatchObject({ ok: true, receipts: 5, unsealed: 0 })
    tamper(home)
    expect((yield* verified).problems.join()).toMatch(expected)
    yield* run(record("a", [facts("later")]))
    expect((yield* verified).problems.join()).toMatch(expected)
  }),
)

it("stays intact with several processes, and seals what a killed one left", async () => {
  const { run, call, start } = cli()
  const model = await modelServer([{ calls: [{ name: "file_list", input: {} }] }, { events: [], hang: true }])
  const { child, done } = start(["run", "Go", ...model.flags()])
  await expect.poll(async () => (await run("audit", "search", "--json")).json(), { timeout: 20_000 }).toHaveLength(1)
  child.kill("SIGKILL")
  await done
  await Promise.all([1, 2, 3, 4].map(() => call("file_list", {})))
  expect((await run("audit", "verify", "--json")).json()).toMatchObject({ ok: true, receipts: 5, unsealed: 0 })
})

it("exports receipts that an outsider can check, and exits 1 once one is altered", async () => {
  const { run, call, home } = cli()
  await call("shell", { command: "touch x" })
  const receipt: Receipt = JSON.parse((await run("audit", "export", "--outcome", "denied", "--since", "1h")).stdout)
  const order =
    "previous session index at callId tool origin owner audience authority outcome input inputHash outputHash"
  const digest = hash(
    "sha256",
    JSON.stringify(order.split(" ").map((field) => Reflect.get(receipt, field))),
    "base64url",
  )
  const key = (await run("audit", "key")).stdout
  expect(verify(null, Buffer.from(digest), key, Buffer.from(receipt.signature, "base64url"))).toBe(true)

  sql(`UPDATE receipts SET body = replace(body, '"input":"', '"input":"=SUM(\\"A1\\")","was":"')`)(home)
  expect((await run("audit", "export", "--format", "csv")).stdout).toContain(`,"'=SUM(""A1"")",`)
  expect(await run("audit", "verify")).toMatchObject({ code: 1, stdout: expect.stringContaining("was edited") })
  expect((await run("audit", "search", "--since", "2027-02-30")).code).toBe(2)
})
