import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Layer from "effect/Layer"
import { Actors } from "../../../services/Actors.ts"
import type { Agent } from "../../../services/Agent.ts"
import { currentCaller } from "../../../services/Caller.ts"
import { sopConfig } from "../../../services/config/sop.ts"
import { ConfigGeneration } from "../../../services/ConfigGeneration.ts"
import { newId } from "../../../services/Id.ts"
import type { Journal } from "../../../services/Journal.ts"
import { type Principal, principalOf } from "../../../services/Principal.ts"
import { Redactor } from "../../../services/Redactor.ts"
import type { Sessions } from "../../../services/Sessions.ts"
import { isForCaller, SopError, type SopRun } from "../../../services/Sop.ts"
import { type Fired, SopEngine, type SopEvent, type SopStart } from "../../../services/SopEngine.ts"
import { type Result, SopStore } from "../../../services/SopStore.ts"
import { ToolCalls } from "../../../services/ToolCalls.ts"
import type { ToolSpec } from "../../../services/ToolSpec.ts"
import { choiceOf, setupOf } from "../../../services/Turn.ts"
import { admitted, isOwnedBy } from "./admission.ts"
import { afterTimeout, approved } from "./gates.ts"
import { ended, enter, finish, type Moment, recorded, valueIn } from "./machine.ts"
import { redrafted } from "./redraft.ts"
import { Drive, Halt, makeDrive, runBehaviour, SopRunActor } from "./runActor.ts"
import { isTriggeredBy } from "./triggers.ts"
import { validated } from "./validate.ts"
import { makeWork } from "./work.ts"

export interface Parts {
  readonly store: SopStore["Type"]
  readonly drive: (id: string, approvals: Principal["approvals"]) => Result<void>
  readonly halt: (id: string) => Effect.Effect<void>
  readonly tools: Effect.Effect<ReadonlyArray<ToolSpec>>
  readonly redact: (text: string) => string
}

const longestOutput = 200_000
const refuse = (message: string) => new SopError({ message })

const currentMoment: Effect.Effect<Moment> = Effect.all({
  config: Effect.map(currentCaller, ({ generation }) => sopConfig.of(generation)),
  now: Clock.currentTimeMillis,
})

export const makeEngine = ({ store, drive, halt, tools, redact }: Parts): SopEngine["Type"] => {
  const library = Effect.fnUntraced(function* () {
    const { config } = yield* currentMoment
    return validated(yield* store.folders(config), config, yield* tools)
  })

  const own = Effect.fnUntraced(function* (id: string) {
    const run = yield* store.find(id)
    return isOwnedBy(run, yield* currentCaller) ? run : yield* refuse(`There is no run "${id}".`)
  })

  const changeOwn = Effect.fnUntraced(function* (id: string, change: (run: SopRun, moment: Moment) => Result<SopRun>) {
    yield* own(id)
    const moment = yield* currentMoment
    return yield* store.change(id, (run) =>
      run.endedAt === undefined ? change(run, moment) : refuse(`Run ${id} is ${run.state}.`),
    )
  })

  const untilRest = Effect.fnUntraced(function* ({ id }: SopRun) {
    const { approvals } = yield* currentCaller
    const leave = Effect.ignore(store.change(id, (run) => Effect.succeed({ ...run, isLeft: true })))
    yield* Effect.onError(drive(id, approvals), () => (approvals === "unattended" ? Effect.void : leave))
    return yield* store.find(id)
  })

  const add = Effect.fnUntraced(function* ({ name, payload: text, worker, choice }: SopStart, cause?: string) {
    const { sop, errors } = (yield* library()).find((each) => each.name === name) ?? {}
    if (errors === undefined) return yield* refuse(`There is no procedure named "${name}".`)
    if (!sop || errors.length > 0) return yield* refuse(`${name} cannot run:\n${errors.join("\n")}`)
    const [caller, moment] = [yield* currentCaller, yield* currentMoment]
    const most = moment.config.untrusted_payload_max_bytes
    if (new TextEncoder().encode(text).length > most) return yield* refuse(`A payload is limited to ${most} bytes.`)
    const payload = text === undefined ? null : valueIn(redact(text))
    const run: SopRun = {
      id: newId("sop"),
      sop,
      principal: { ...principalOf(caller), approvals: "unattended" },
      worker,
      choice: choice ?? choiceOf(caller.notes),
      account: caller.notes && (setupOf(caller.notes).account ?? caller.log.id),
      state: "running",
      step: 1,
      visit: 0,
      retries: 0,
      cause,
      approvedBy: [],
      piped: payload,
      payload,
      history: [{ at: moment.now, step: 1, event: "started", by: caller.owner }],
      startedAt: moment.now,
    }
    return yield* store.add(name, (seen) => admitted(enter(run, 1, moment), seen, moment))
  })

  const runs: SopEngine["Type"]["runs"] = Effect.fnUntraced(function* (sop) {
    const caller = yield* currentCaller
    return (yield* store.list({ owner: caller.owner, sop, limit: 200 })).filter((run) => isOwnedBy(run, caller))
  })

  const addOnce = Effect.fnUntraced(function* (name: string, { key, payload }: SopEvent) {
    const before = key === undefined ? undefined : (yield* runs(name)).find(({ cause }) => cause === key)
    return before ?? (yield* add({ name, payload, worker: "engine" }, key))
  })

  const forTriggered = Effect.fnUntraced(function* (event: SopEvent, next: (run: SopRun) => Result<SopRun>) {
    const triggered = (yield* library()).filter(({ sop }) => sop && isTriggeredBy(sop, event))
    const outcomeOf = (name: string) =>
      Effect.flatMap(addOnce(name, event), next).pipe(
        Effect.map(Either.right),
        Effect.catchTag("SopError", (error) => Effect.succeed(Either.left(error))),
        Effect.map((outcome): Fired => ({ name, outcome })),
      )
    return yield* Effect.forEach(triggered, ({ name }) => outcomeOf(name), { concurrency: "unbounded" })
  })

  return {
    library,
    start: (wanted) => Effect.flatMap(add(wanted), untilRest),
    fire: (event) => forTriggered(event, untilRest),
    admit: (event) => forTriggered(event, Effect.succeed),
    advance: (id, status, output) =>
      changeOwn(id, (run, moment) => {
        if (output.length > longestOutput) return refuse(`An output is limited to ${longestOutput} characters.`)
        return isForCaller(run)
          ? Effect.succeed(finish(run, { status, output: valueIn(redact(output)) }, moment))
          : refuse(
              `Step ${run.step} is not yours to report: ${run.state === "running" ? "the engine runs it" : "it waits for approval"}.`,
            )
      }).pipe(Effect.flatMap(untilRest)),
    approve: (id, approval) =>
      Effect.flatMap(
        changeOwn(id, (run, moment) => approved(run, approval, moment)),
        untilRest,
      ),
    redraft: (id, person, guidance) =>
      Effect.flatMap(
        changeOwn(id, (run, moment) => {
          const lapsed = afterTimeout(run, moment)
          return lapsed ? Effect.succeed(lapsed) : redrafted(run, person, redact(guidance), moment)
        }),
        untilRest,
      ),
    resume: (id, choice) =>
      Effect.flatMap(
        changeOwn(id, (run) => Effect.succeed({ ...run, choice: choice ?? run.choice })),
        untilRest,
      ),
    cancel: (id, by) =>
      changeOwn(id, (run, { now }) =>
        Effect.succeed(ended(recorded(run, now, { event: "cancelled", by }), now, "cancelled")),
      ).pipe(Effect.zipLeft(halt(id))),
    run: own,
    runs,
  }
}

export const registerRuns = Effect.gen(function* () {
  const config = Effect.map((yield* ConfigGeneration).current(), sopConfig.of)
  yield* (yield* Actors).register(SopRunActor, runBehaviour(makeDrive(yield* SopStore, yield* makeWork, config)))
})

export const layer: Layer.Layer<
  SopEngine,
  never,
  SopStore | Actors | Agent | Journal | Sessions | ToolCalls | ConfigGeneration | Redactor
> = Layer.scoped(
  SopEngine,
  Effect.gen(function* () {
    const store = yield* SopStore
    const actors = yield* Actors
    const toolCalls = yield* ToolCalls
    yield* registerRuns

    const halt = (id: string) => Effect.ignore(actors.ask(SopRunActor, id, new Halt()))
    return makeEngine({
      store,
      halt,
      drive: (id, approvals) =>
        actors.ask(SopRunActor, id, new Drive({ approvals })).pipe(
          Effect.catchTag("ActorError", ({ message }) => refuse(message)),
          Effect.onInterrupt(() => halt(id)),
        ),
      tools: Effect.flatMap(currentCaller, (caller) => toolCalls.list(caller, caller.generation)).pipe(
        Effect.map((listings) => listings.map(({ spec }) => spec)),
      ),
      redact: (yield* Redactor).redact,
    })
  }),
)
