import * as Clock from "effect/Clock"
import * as Deferred from "effect/Deferred"
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import type * as Fiber from "effect/Fiber"
import * as FiberId from "effect/FiberId"
import * as Schema from "effect/Schema"
import type { ActorKind, Behaviour, Reply } from "../../../services/Actors.ts"
import type { SopConfig } from "../../../services/config/sop.ts"
import { Principal } from "../../../services/Principal.ts"
import { needsWork, SopError, type SopRun } from "../../../services/Sop.ts"
import type { SopStore } from "../../../services/SopStore.ts"
import { StoreError } from "../../../services/StoreError.ts"
import { ended, finish } from "./machine.ts"
import type { Work } from "./work.ts"

/** Answered once the run has ended, is at a gate, or needs its caller. `approvals` lasts only that long. */
export class Drive extends Schema.TaggedRequest<Drive>()("Drive", {
  payload: { approvals: Principal.fields.approvals },
  success: Schema.Void,
  failure: Schema.Union(SopError, StoreError),
}) {}

/** Stops the step in progress, which a later `Drive` goes on with. */
export class Halt extends Schema.TaggedRequest<Halt>()("Halt", {
  payload: {},
  success: Schema.Void,
  failure: Schema.Never,
}) {}

export const SopRunActor: ActorKind<Drive | Halt> = {
  name: "SopRun",
  messages: [Drive, Halt],
  control: ["Halt"],
  repeatable: ["Drive", "Halt"],
}

const maxCrashes = 3

/** It bypasses `on_failure`, since a retry would only bring the next process down. */
const givenUp = (run: SopRun, now: number) =>
  run.endedAt === undefined
    ? ended(run, now, "failed", `Chela stopped under step ${run.step} ${maxCrashes} times, so it was given up.`)
    : run

/** Works through steps, with each result and the move that follows it saved as one change. */
export const makeDrive = (store: SopStore["Type"], work: Work, currentConfig: Effect.Effect<SopConfig>) =>
  Effect.fnUntraced(function* (id: string, approvals: Principal["approvals"]) {
    const release = Effect.ignore(store.change(id, (run) => Effect.succeed({ ...run, holder: undefined })))
    while (needsWork(yield* store.find(id))) {
      const run = yield* store.claim(id)
      if (!needsWork(run)) return yield* release
      if ((run.crashes ?? 0) >= maxCrashes) {
        const now = yield* Clock.currentTimeMillis
        return yield* Effect.asVoid(store.change(id, (latest) => Effect.succeed(givenUp(latest, now))))
      }
      const result = yield* Effect.onError(work({ ...run, principal: { ...run.principal, approvals } }), () => release)
      const moment = { config: yield* currentConfig, now: yield* Clock.currentTimeMillis }
      // It may have been cancelled meanwhile, from another process.
      const isStillThere = (latest: SopRun) => latest.state === "running" && latest.visit === run.visit
      yield* store.change(id, (latest) =>
        Effect.succeed(isStillThere(latest) ? finish(latest, result, moment) : latest),
      )
    }
  })

/** Its state is all in the store, so any process can take a run up where another left it. */
export const runBehaviour =
  (drive: ReturnType<typeof makeDrive>): Behaviour<Drive | Halt> =>
  (self) =>
    Effect.sync(() => {
      const inTurn = Effect.unsafeMakeSemaphore(1).withPermits(1)
      const driving = new Map<Reply<Drive>, Fiber.RuntimeFiber<unknown> | undefined>()
      const halted = Exit.fail(new SopError({ message: `Run ${self.id} was stopped.` }))
      return {
        Drive: ({ approvals }, reply) => {
          driving.set(reply, undefined)
          const child = inTurn(drive(self.id, approvals)).pipe(
            Effect.onExit((exit) => {
              driving.delete(reply)
              return Deferred.done(reply, Exit.isInterrupted(exit) ? halted : exit)
            }),
            Effect.ignore,
          )
          return Effect.map(self.fork(child), (fiber) => driving.has(reply) && driving.set(reply, fiber))
        },
        Halt: (_, reply) => {
          for (const fiber of driving.values()) fiber?.unsafeInterruptAsFork(FiberId.none)
          return Deferred.succeed(reply, undefined)
        },
      }
    })
