import { describe, expect, it } from "@effect/vitest"
import * as Effect from "effect/Effect"
import * as TestClock from "effect/TestClock"
import { Agent, Delivery, DeliveryError, Journal, ModelError, Scheduler, Sessions } from "../../src/index.ts"
import { asCaller, mockScheduler } from "../../src/testing.ts"
import { calling, resultsIn } from "../support/agent.ts"
import { contract } from "../support/contract.ts"
import { breathe, call, everyMinute, finished, inAMinute, pass, runsOf, scene, serving, until } from "./scene.ts"

const load = (name: string) => calling("tool_search", { query: `select:${name}` })
const job = (schedule: object, rest = {}) => call("cron_add", { name: "job", prompt: "Report.", schedule, ...rest })
const toChat = { delivery: { channel: "chat", to: "ops" } }

/** A channel that is down for its first posts. */
const channel = Effect.fnUntraced(function* (failures = 0, reason: DeliveryError["reason"] = "unavailable") {
  const posts: Array<string> = []
  yield* (yield* Delivery).register({
    channel: "chat",
    resolve: (address) => Effect.succeed(address),
    send: ({ text }) =>
      failures-- > 0 ? new DeliveryError({ reason, message: "Down." }) : Effect.sync(() => void posts.push(text)),
  })
  return posts
})

describe("a schedule", { timeout: 30_000 }, () => {
  it.scoped("keeps the user's zone, reads 1-5 as weekdays, and says that no daemon runs", () =>
    Effect.gen(function* () {
      yield* TestClock.setTime(Date.parse("2027-01-07T12:00Z"))
      const { output } = yield* Effect.provide(
        job({ kind: "cron", expr: "0 9 * * 1-5" }),
        scene({ scheduler: { timezone: "Pacific/Auckland" } }).runtime([]).layer,
      )
      expect(output).toContain("(Pacific/Auckland): Fri 2027-01-08 09:00; Mon 2027-01-11 09:00; Tue 2027-01-12 09:00")
      expect(output).toContain("No daemon is running")
    }),
  )

  it.effect("runs a slow one-shot once though two runtimes look, and retires it", () => {
    const { runtime } = scene()
    const [one, two] = [0, 1].map(() => runtime([Effect.as(Effect.sleep("3 minutes"), "Done.")]))
    const asked = Effect.sync(() => (one?.requests.length ?? 0) + (two?.requests.length ?? 0))
    return Effect.gen(function* () {
      yield* job(inAMinute)
      yield* serving
      yield* Effect.forkScoped(
        Effect.provide(Effect.scoped(Effect.andThen(serving, Effect.never)), (two ?? runtime([])).layer),
      )
      yield* breathe(200)
      yield* pass(60)
      yield* until(asked, (count) => count > 0)
      for (let i = 0; i < 13; i++) yield* pass(15)
      expect(yield* finished("job", 1)).toMatchObject([{ state: "ok", output: "Done." }])
      expect([yield* asked, (yield* call("cron_list", {})).data]).toEqual([1, []])
    }).pipe(Effect.scoped, Effect.provide((one ?? runtime([])).layer))
  })

  it.effect("has no more than max_concurrent runs at once, among all the runtimes that look", () => {
    const { runtime } = scene({ scheduler: { max_concurrent: 2 } })
    const names = Array.from({ length: 6 }, (_, i) => `job${i}`)
    const release = Effect.unsafeMakeLatch()
    const script = names.map(() => Effect.as(release.await, "Done."))
    const [one, two] = [runtime(script), runtime(script)]
    const asked = Effect.sync(() => one.requests.length + two.requests.length)
    return Effect.gen(function* () {
      for (const name of names) yield* job(inAMinute, { name })
      yield* serving
      yield* Effect.forkScoped(Effect.provide(Effect.scoped(Effect.andThen(serving, Effect.never)), two.layer))
      yield* Effect.andThen(breathe(200), pass(60))
      yield* until(asked, (count) => count >= 2)
      yield* Effect.andThen(pass(60), breathe(300))
      expect(yield* asked).toBe(2)
      yield* release.open
      for (const name of names) expect(yield* finished(name, 1)).toMatchObject([{ state: "ok" }])
      expect(yield* asked).toBe(names.length)
    }).pipe(Effect.scoped, Effect.provide(one.layer))
  })

  it.effect("skips an occurrence while the last is still going", () => {
    const { layer, requests } = scene().runtime([Effect.as(Effect.sleep(90_000), "Done.")])
    return Effect.gen(function* () {
      yield* Effect.andThen(job(everyMinute), serving)
      yield* pass(60)
      yield* until(Effect.succeed(requests), ({ length }) => length > 0)
      yield* pass(60)
      const runs = yield* until(runsOf("job"), ({ length }) => length === 2)
      expect(runs.map(({ state }) => state)).toEqual(["skipped", "running"])
    }).pipe(Effect.scoped, Effect.provide(layer))
  })

  it.effect.each([true, false])(
    "with catch_up %s, gives each of a dozen overdue one staggered run, or records a skip",
    (catch_up) => {
      const names = Array.from({ length: 12 }, (_, i) => `job${i}`)
      const { layer, requests } = scene({ scheduler: { catch_up } }).runtime(names)
      return Effect.gen(function* () {
        for (const name of names) yield* job({ kind: "every", every_ms: "1h" }, { name })
        yield* pass(5.5 * 3600)
        yield* serving
        yield* finished("job0", 1)
        yield* breathe(100)
        expect(requests).toHaveLength(catch_up ? 1 : 0)
        yield* pass(60)
        for (const name of names)
          expect(yield* finished(name, 1)).toMatchObject([{ state: catch_up ? "ok" : "skipped" }])
      }).pipe(Effect.scoped, Effect.provide(layer))
    },
  )

  it.effect("is skipped past the lateness limit, and forgotten 12 days after it ended", () =>
    Effect.gen(function* () {
      yield* job(inAMinute)
      yield* pass(8 * 86_400)
      const history = Effect.scoped(
        Effect.andThen(serving, Effect.andThen(breathe(200), call("cron_runs", { job_id: "job" }))),
      )
      expect((yield* history).output).toContain("skipped")
      yield* pass(11 * 86_400)
      expect((yield* history).success).toBe(true)
      yield* pass(2 * 86_400)
      expect((yield* history).error).toContain("no schedule")
    }).pipe(Effect.provide(scene().runtime([]).layer)),
  )

  it.effect("tries a failed post again without running again, and counts silence as success", () =>
    Effect.gen(function* () {
      const posts = yield* channel(1)
      yield* Effect.andThen(job(everyMinute, toChat), serving)
      yield* pass(60)
      expect(yield* finished("job", 1)).toMatchObject([{ state: "ok", delivery: "pending", deliveryError: "Down." }])
      yield* pass(5)
      yield* until(runsOf("job"), ([run]) => run?.delivery === "delivered")
      yield* pass(55)
      expect((yield* finished("job", 2))[0]).toMatchObject({ state: "ok", delivery: "silent" })
      expect(posts).toEqual(["News."])
    }).pipe(Effect.scoped, Effect.provide(scene().runtime(["News.", "`NO_REPLY`\n"]).layer)),
  )

  it.effect("is paused by failures in a row, and says so", () =>
    Effect.gen(function* () {
      const posts = yield* channel()
      yield* Effect.andThen(job(everyMinute, toChat), serving)
      for (const count of [1, 2]) yield* Effect.andThen(pass(60), finished("job", count))
      expect((yield* call("cron_list", {})).data).toMatchObject([{ state: "paused", failures: 2 }])
      expect(posts[1]).toContain("now paused")
    }).pipe(Effect.scoped, Effect.provide(scene({ scheduler: { max_failures: 2 } }).runtime([]).layer)),
  )

  it.effect("goes on in the same session once the provider is back", () => {
    const down = Effect.fail(new ModelError({ reason: "unavailable", message: "Busy." }))
    const { layer, requests } = scene().runtime([calling("file_list"), down, "Done."])
    return Effect.gen(function* () {
      yield* Effect.andThen(job(inAMinute), serving)
      yield* pass(60)
      yield* until(runsOf("job"), ([run]) => requests.length === 2 && run?.state === "queued")
      yield* pass(30)
      expect(yield* finished("job", 1)).toMatchObject([{ state: "ok" }])
      expect(resultsIn(requests[2])).toHaveLength(1)
    }).pipe(Effect.scoped, Effect.provide(layer))
  })

  it.effect.each(["isolated", "main"])("is marked as due, and cannot schedule itself again (%s)", (session_target) => {
    const remind = calling("cron_add", {
      prompt: "Remind me in a minute",
      schedule: inAMinute,
      name: "job",
      session_target,
    })
    const { layer, requests } = scene().runtime([load("cron_add"), remind, "Set.", remind, "Stretch!"])
    return Effect.gen(function* () {
      yield* Effect.andThen(Agent.run("Remind me", { session: "s" }), serving)
      yield* Effect.andThen(pass(60), finished("job", 1))
      yield* (yield* Sessions).settled("s")
      expect(JSON.stringify(requests[3]?.messages.at(-1))).toContain("has fired")
      expect(resultsIn(requests[4]).at(-1)?.text).toContain('no tool named "cron_add"')
      const journal = yield* Journal
      expect(JSON.stringify([yield* journal.events("s"), yield* journal.letters("s")])).toContain("Stretch!")
    }).pipe(Effect.scoped, Effect.provide(layer))
  })

  it.effect("is blocked at once where it needs approval, names the grant, and passes after a trial", () => {
    const add = calling("cron_add", { name: "job", prompt: "Launch.", schedule: everyMinute })
    const trial = calling("cron_run", { job_id: "job", trial: true })
    const launch = [calling("launch"), "Over."]
    const { layer } = scene().runtime([
      load("cron_add"),
      add,
      "Set.",
      ...launch,
      load("cron_run"),
      trial,
      ...launch,
      ...launch,
    ])
    return Effect.gen(function* () {
      yield* Effect.andThen(Agent.run("Schedule it", { session: "s", approvals: "yes" }), serving)
      yield* pass(60)
      expect(yield* finished("job", 1)).toMatchObject([{ state: "blocked", delivery: "delivered" }])
      expect(JSON.stringify(yield* (yield* Journal).letters("s"))).toContain("chela approvals add tool launch")
      yield* Agent.run("Try it", { session: "other" })
      yield* pass(60)
      expect((yield* finished("job", 2)).map(({ state }) => state)).toEqual(["ok", "blocked"])
    }).pipe(Effect.scoped, Effect.provide(layer))
  })

  it.live("judges a command again at each run, so an approval given once does not carry over", () =>
    Effect.gen(function* () {
      const added = yield* call(
        "schedule",
        { action: "create", expression: "0 9 * * *", command: "git push --force origin main" },
        { approvals: "yes" },
      )
      expect(added.output).toMatch(/will be blocked.*chela approvals add command/)
      expect((yield* call("cron_run", { job_id: added.data.id })).data.state).toBe("blocked")
      yield* call("cron_add", { name: "echo", command: "echo hello", schedule: everyMinute })
      expect((yield* call("cron_run", { job_id: "echo" })).data).toMatchObject({
        state: "ok",
        output: expect.stringContaining("hello"),
      })
    }).pipe(Effect.provide(scene().runtime([]).layer)),
  )

  it.effect("gives Team no shell, no higher audience and no sight of a Personal one", () => {
    const { layer, requests } = scene().runtime([calling("shell", { command: "ls" }), "No."])
    const team = { audience: "team" } as const
    return Effect.gen(function* () {
      yield* job(everyMinute, { name: "private" })
      const add = (rest: object) => call("cron_add", { name: "job", schedule: everyMinute, ...rest }, team)
      expect((yield* add({ command: "ls" })).error).toContain("Denied")
      expect((yield* add({ prompt: "Go", audience: "personal" })).error).toContain("team or lower")
      expect((yield* call("cron_run", { job_id: "private" }, team)).error).toContain("no schedule")
      yield* add({ prompt: "Go", allowed_tools: ["shell"] })
      yield* call("cron_run", { job_id: "job" })
      expect(resultsIn(requests[1])).toMatchObject([{ failed: true }])
      expect((yield* call("cron_list", {}, { owner: "other" })).data).toEqual([])
    }).pipe(Effect.provide(layer))
  })

  it.effect("is replaced and cancelled under netclaw's names", () =>
    Effect.gen(function* () {
      const netclaw = (name: string, input: object) => call(name, input, { catalog: "netclaw" })
      const reminder = {
        Id: "stand-up",
        Prompt: "Ask.",
        ScheduleType: "interval",
        Schedule: "every 6h",
        DeliveryKind: "none",
      }
      const { data } = yield* netclaw("set_reminder", reminder)
      expect((yield* netclaw("set_reminder", { ...reminder, Schedule: "1d" })).data).toMatchObject({
        id: data.id,
        when: { ms: 86_400_000 },
      })
      yield* netclaw("set_reminder", { ...reminder, Id: "once", ScheduleType: "once", Schedule: "30m" })
      for (const ReminderId of ["stand-up", "once"]) yield* netclaw("cancel_reminder", { ReminderId })
      expect((yield* netclaw("list_reminders", {})).data).toEqual([])
      expect((yield* netclaw("list_reminders", { Filter: "all" })).data).toMatchObject([
        { name: "stand-up", state: "paused" },
      ])
      expect((yield* netclaw("get_reminder_history", { ReminderId: "once" })).success).toBe(true)
      expect((yield* netclaw("run_reminder", { Id: "stand-up" })).error).toContain("A trial needs a conversation")
    }).pipe(Effect.provide(scene().runtime([]).layer)),
  )
})

describe("a watch", { timeout: 30_000 }, () => {
  it.effect("skips the model when nothing changed, and marks items seen only once they are delivered", () => {
    const items = ["first"]
    const feed = () =>
      `<?xml version="1.0"?><rss><channel><title>${Math.random()}</title>${items.map((id) => `<item><guid>${id}</guid><title>${id} post</title></item>`).join("")}</channel></rss>`
    const sites = {
      "https://blog.example/feed": () => ({ body: feed(), headers: { "content-type": "application/rss+xml" } }),
    }
    const { layer, requests } = scene({}, sites).runtime(["Lost.", "One.", "Two."])
    const run = Effect.map(call("cron_run", { job_id: "job" }), ({ data }) => `${data.state} ${data.delivery}`)
    return Effect.gen(function* () {
      const posts = yield* channel(1, "refused")
      yield* job(everyMinute, { ...toChat, watch: Object.keys(sites) })
      expect([yield* run, yield* run, yield* run]).toEqual(["ok failed", "ok delivered", "unchanged none"])
      items.unshift("second")
      yield* run
      expect(requests.map(({ messages }) => JSON.stringify(messages).match(/\w+ post/g))).toEqual([
        ["first post"],
        ["first post"],
        ["second post"],
      ])
      expect(posts).toEqual(["One.", "Two."])
    }).pipe(Effect.scoped, Effect.provide(layer))
  })

  it.effect("sees a page lose a line or change back, but not a change of its scripts", () => {
    let text = ""
    const sites = {
      "https://shop.example/": () => ({
        body: `<html><script>${Math.random()}</script><p>Boots</p>${text}`,
        headers: { "content-type": "text/html" },
      }),
    }
    return Effect.gen(function* () {
      yield* job(everyMinute, { watch: Object.keys(sites) })
      const states: Array<string> = []
      for (text of ["<p>Sold out", "<p>Sold out", "", "<p>Sold out"])
        states.push((yield* call("cron_run", { job_id: "job" })).data.state)
      expect(states).toEqual(["ok", "unchanged", "ok", "ok"])
    }).pipe(Effect.provide(scene({}, sites).runtime(["a", "b", "c"]).layer))
  })
})

contract<Scheduler, []>(
  "Scheduler",
  { live: () => scene().runtime(["Done."]).layer, mock: () => mockScheduler().layer },
  (layer) => {
    it.effect("keeps a schedule for its owner, from adding to removal", () =>
      Effect.gen(function* () {
        const scheduler = yield* Scheduler
        const daily = { name: "daily", prompt: "Go", timing: { every: "1d" } }
        expect((yield* scheduler.add(daily)).upcoming).toEqual([1, 2, 3].map((days) => days * 86_400_000))
        expect((yield* Effect.flip(scheduler.add(daily))).message).toContain("already")
        expect(yield* asCaller(scheduler.list(), { owner: "other" })).toEqual([])
        expect((yield* scheduler.update("daily", { enabled: false })).schedule.nextAt).toBeUndefined()
        expect(yield* scheduler.runNow("daily")).toMatchObject({ state: "ok", output: "Done." })
        yield* scheduler.remove("daily")
        expect([yield* scheduler.list(), (yield* scheduler.runs("daily", 5)).length]).toEqual([[], 1])
      }).pipe(asCaller, Effect.provide(layer())),
    )
  },
)
