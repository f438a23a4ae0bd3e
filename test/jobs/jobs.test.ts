import { expect, it } from "@effect/vitest"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as TestClock from "effect/TestClock"
import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs"
import { dirname, join } from "node:path"
import { openLog } from "../../layers/jobs/log.ts"
import { make as makeRedactor } from "../../layers/secrets/Redactor.ts"
import { Chela, Jobs } from "../../src/index.ts"
import { mockJobs, mockSessions, mockShell } from "../../src/testing.ts"
import { sleeper } from "../programs/processes.ts"
import { contract } from "../support/contract.ts"
import { folder } from "../support/folders.ts"
import { conversation, until } from "./calls.ts"

const live = (home?: string) => {
  const { notices, layer } = mockSessions()
  return { notices, layer: Layer.orDie(Layer.provide(Chela.runtime({ home }), layer)) }
}

const failing = "echo broke; exit 3"
const endless = "echo ready; sleep 300"

const mocked = () => {
  const jobs = mockJobs()
  const script = { [failing]: { stdout: "broke\n", exitCode: 3 }, [endless]: { stdout: "ready\n", hangs: true } }
  return Layer.merge(jobs.layer, mockShell(script, jobs).layer)
}

contract("Jobs", { live: () => live().layer, mock: mocked }, (layer) => {
  it.live("reports a job's end and its last output", () =>
    Effect.gen(function* () {
      const { start, check } = conversation()
      const { id, log } = yield* start(failing)
      const { output } = yield* check(id, { wait_secs: 50 })
      expect(output).toContain(`Job ${id} "${failing}": failed, exit code 3`)
      expect(output).toContain(`Log: ${log}\nbroke\n`)
      expect((yield* check(id, { chars: 3 })).output).toMatch(/\nke\n$/)
    }).pipe(Effect.provide(layer())),
  )

  it.live("runs until it is cancelled, or until a deadline that it was given", () =>
    Effect.gen(function* () {
      const { start, check } = conversation({ config: { shell: { timeout_secs: 1 } } })
      const [plain, timed] = [yield* start(endless), yield* start(endless, { timeout_secs: 2 })]
      expect((yield* check(timed.id, { wait_secs: 50 })).output).toContain("timed out")
      expect((yield* check(plain.id)).output).toMatch(/running[^]*ready\n$/)
      expect((yield* check(plain.id, { cancel: true })).output).toMatch(/cancelled[^]*ready\n$/)
      expect((yield* check()).data).toMatchObject({ jobs: [{ state: "cancelled" }, { state: "timed out" }] })
    }).pipe(Effect.provide(layer())),
  )

  it.live("keeps a job to its own conversation", () =>
    Effect.gen(function* () {
      const [own, other] = [conversation(), conversation({ session: "other" })]
      const { id } = yield* own.start(endless)
      for (const rest of [{}, { cancel: true }]) expect((yield* other.check(id, rest)).error).toContain("has no job")
      expect((yield* other.check()).output).toBe("This conversation has no jobs.")
      expect((yield* conversation({ audience: "team" }).check(id)).success).toBe(false)
      expect(yield* own.stateOf(id)).toBe("running")
    }).pipe(Effect.provide(layer())),
  )

  it.live("needs the approval that a foreground command does", () =>
    Effect.gen(function* () {
      const { submit, check } = conversation({ approvals: "unattended" })
      expect((yield* submit("touch made")).error).toContain("needs approval")
      expect((yield* check()).output).toContain("no jobs")
    }).pipe(Effect.provide(layer())),
  )
})

it.live("runs five at once and the rest in order, and refuses what the queue cannot hold", () =>
  Effect.gen(function* () {
    const { start, submit, check, stateOf } = conversation({ config: { jobs: { max_queued: 3 } } })
    const ids = (yield* Effect.replicateEffect(start(endless), 8)).map(({ id }) => id)
    const states = Effect.map(Effect.forEach(ids, stateOf), (all) => all.map((state) => state[0]).join(""))
    expect(yield* states).toBe("rrrrrqqq")
    expect((yield* submit(endless)).error).toContain("3 jobs are waiting")
    for (const at of [5, 1]) yield* check(ids[at], { cancel: true })
    yield* until(Effect.map(states, (now) => now[6] === "r"))
    expect(yield* states).toBe("rcrrrcrq")
  }).pipe(Effect.provide(live().layer)),
)

it.live("wakes the conversation once, without the --yes, unless a call has reported the end", () => {
  const { notices, layer } = live()
  return Effect.gen(function* () {
    const { start, check, workspace } = conversation()
    const awaited = yield* start("sleep 1")
    yield* check(awaited.id, { wait_secs: 50 })
    const { id, log } = yield* start(`until [ -e go ]; do sleep 0.05; done; ${failing}`)
    writeFileSync(join(workspace, "go"), "")
    yield* until(Effect.sync(() => notices.length > 0))
    yield* (yield* Jobs).recover()
    expect(notices).toMatchObject([{ session: "test", key: `job:${id}`, wake: true, principal: { approvals: "ask" } }])
    expect(notices[0]?.text).toMatch(new RegExp(`exit code 3[^]*${log}[^]*broke\n$`))
  }).pipe(Effect.provide(layer))
})

it.live("says at once that a job could not start, or that jobs are off", () =>
  Effect.gen(function* () {
    expect((yield* conversation().submit("true", { cwd: "missing" })).error).toContain("no folder")
    expect((yield* conversation({ config: { jobs: { enabled: false } } }).submit("true")).error).toContain("are off")
  }).pipe(Effect.provide(live().layer)),
)

it.live("keeps about 10 MB of a job that prints 500, with its last line", () =>
  Effect.gen(function* () {
    const { start, check } = conversation()
    const { id, log } = yield* start("yes 'a line of a very long log' | head -c 500000000; echo; echo it broke")
    expect((yield* check(id, { wait_secs: 55 })).output).toMatch(/\nit broke\n$/)
    const sizes = readdirSync(dirname(log)).map((name) => statSync(join(dirname(log), name)).size)
    expect(sizes).toHaveLength(2)
    expect(Math.max(...sizes)).toBeGreaterThan(4_800_000)
    expect(Math.max(...sizes)).toBeLessThanOrEqual(5_000_000)
  }).pipe(Effect.provide(live().layer)),
)

it.each([1, 7, 1000, 100_000])("masks secrets in the log, when output comes %i characters at a time", (size) => {
  const secret = "correct-horse-battery"
  const body = "QUJD".repeat(16)
  const key = `-----BEGIN PRIVATE KEY-----\n${body}\n${body}\n-----END PRIVATE KEY-----\n`
  const text = `token ${secret}\n${key}${size > 100 ? `😀${secret}`.repeat(9000) : ""}${secret}`
  const { redact } = makeRedactor({ SOME_TOKEN: secret })
  const path = join(folder(), "output.log")
  const log = openLog(path, 1e9, redact)
  const chars = Array.from(text)
  for (let at = 0; at < chars.length; at += size) log.write(chars.slice(at, at + size).join(""), "stdout")
  log.close()
  expect(readFileSync(path, "utf8")).toBe(text.replaceAll(secret, "[REDACTED]").replaceAll(body, "[REDACTED]"))
})

it.live("lets another process see a job and cancel it", () => {
  const home = folder()
  const { command, isRunning } = sleeper()
  return Effect.gen(function* () {
    const { start, check, stateOf } = conversation()
    const { id } = yield* start(command)
    yield* Effect.gen(function* () {
      expect(yield* stateOf(id)).toBe("running")
      expect((yield* check(id, { cancel: true })).output).toContain("cancelled")
    }).pipe((other) => Effect.promise(() => Effect.runPromise(Effect.provide(other, live(home).layer))))
    expect(isRunning()).toBe(false)
  }).pipe(Effect.provide(live(home).layer))
})

it.effect("deletes a finished job and its log after 24 hours", () =>
  Effect.gen(function* () {
    const { start, check } = conversation()
    const { id, log } = yield* start("true")
    yield* check(id, { wait_secs: 50 })
    const existsAfter = (hours: number) =>
      TestClock.adjust(`${hours} hours`).pipe(
        Effect.andThen(check()),
        Effect.map(({ output }) => [output.includes(id), existsSync(dirname(log))]),
      )
    expect(yield* existsAfter(23)).toEqual([true, true])
    expect(yield* existsAfter(2)).toEqual([false, false])
  }).pipe(Effect.provide(live().layer)),
)
