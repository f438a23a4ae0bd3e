import * as HttpApiBuilder from "@effect/platform/HttpApiBuilder"
import * as HttpApiEndpoint from "@effect/platform/HttpApiEndpoint"
import * as HttpApiGroup from "@effect/platform/HttpApiGroup"
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import * as Fiber from "effect/Fiber"
import * as Schema from "effect/Schema"
import * as Scope from "effect/Scope"
import { isAbsolute } from "node:path"
import { Agent, type AgentError } from "../../../services/Agent.ts"
import { daemonConfig } from "../../../services/config/daemon.ts"
import { ConfigGeneration } from "../../../services/ConfigGeneration.ts"
import { newId } from "../../../services/Id.ts"
import { ModelChoice } from "../../../services/Models.ts"
import { Principal } from "../../../services/Principal.ts"
import { Redactor } from "../../../services/Redactor.ts"
import { SessionEvents } from "../../../services/SessionEvents.ts"
import { Answer, TurnSetup } from "../../../services/Turn.ts"
import { maxQueuedTurns } from "../../actors/sessionMessages.ts"
import { Daemon } from "../../daemon/Daemon.ts"
import { EventStream, streamEvents } from "../events.ts"
import { type Gauge, makeGauge } from "../load.ts"
import { apiOf, ById, orProblem, Problem, TooMany, Unavailable } from "../part.ts"
import type { StreamedEvent } from "../records.ts"

const Prompt = Schema.Struct({
  text: Schema.String,
  session: Schema.optional(Schema.String),
  images: Schema.optional(Schema.Array(Schema.Struct({ mediaType: Schema.String, data: Schema.String }))),
  ...ModelChoice.fields,
  ...TurnSetup.pick("instructions", "schema", "awaitChildren").fields,
  ...Principal.pick("agent", "plane", "catalog", "onlyTools", "searchPath").fields,
  owner: Schema.optional(Principal.fields.owner),
  audience: Schema.optional(Principal.fields.audience),
  workspace: Schema.optional(
    Schema.String.pipe(Schema.filter((path) => isAbsolute(path) || "must be an absolute path")),
  ),
  approvals: Schema.optional(Schema.Literal("ask", "unattended")),
  asBefore: Schema.optional(Schema.Boolean).annotations({
    description: "The model, `agent`, `catalog` and `onlyTools` that are not given stay those of the last prompt.",
  }),
  detached: Schema.optional(Schema.Boolean).annotations({ description: "The turn goes on if the client goes away." }),
}).annotations({ identifier: "Prompt", parseOptions: { onExcessProperty: "error" } })
export type Prompt = typeof Prompt.Type

const Taken = Schema.Struct({ taken: Schema.Boolean.annotations({ description: "False when no turn was running." }) })

export const group = HttpApiGroup.make("turns")
  .add(HttpApiEndpoint.post("prompt", "/prompts").setPayload(Prompt).addSuccess(Answer))
  .add(HttpApiEndpoint.post("stream", "/prompts/stream").setPayload(Prompt).addSuccess(EventStream))
  .add(HttpApiEndpoint.get("follow", "/sessions/:id/stream").setPath(ById).addSuccess(EventStream))
  .add(
    HttpApiEndpoint.post("steer", "/sessions/:id/steer")
      .setPath(ById)
      .setPayload(Schema.Struct({ text: Schema.NonEmptyString }))
      .addSuccess(Taken),
  )
  .add(HttpApiEndpoint.post("cancel", "/sessions/:id/cancel").setPath(ById).addSuccess(Taken))
  .addError(Problem)
  .prefix("/api")

type Send = (event: typeof StreamedEvent.Type) => void
type Admitted = Prompt & { readonly session: string }

/** Refuses what is past a limit before any reply has begun, and otherwise takes a place until the scope closes. */
const admit = Effect.fnUntraced(function* (take: Gauge, { session = newId("s"), ...prompt }: Prompt) {
  if ((yield* Daemon).isStopping()) return yield* Effect.fail(Unavailable.make({ message: "The daemon is stopping." }))
  if (!(yield* take(`session ${session}`, maxQueuedTurns + 1))) {
    const message = `Session ${session} has ${maxQueuedTurns} messages waiting. Try later.`
    return yield* Effect.fail(TooMany.make({ message }))
  }
  yield* takeUpTo(take, "max_turns")
  return { ...prompt, session } satisfies Admitted
})

const takeUpTo = Effect.fnUntraced(function* (take: Gauge, key: "max_turns" | "max_streams") {
  const limit = daemonConfig.of(yield* (yield* ConfigGeneration).current())[key]
  const message = `The daemon is at its limit of ${limit} (daemon.${key}). Try later.`
  if (!(yield* take(key, limit))) yield* Effect.fail(Unavailable.make({ message }))
})

/** A detached turn keeps its place after its request has gone, so the place is in a scope of its own. */
const run = Effect.fnUntraced(function* (
  { text, detached, ...options }: Admitted,
  place: Scope.CloseableScope,
  send?: Send,
) {
  const daemon = yield* Daemon
  const turn = yield* Effect.gen(function* () {
    if (send) {
      yield* (yield* SessionEvents).subscribe(options.session, (event) => {
        if (event.type === "parked" && event.call.sessionId !== options.session) send(event)
      })
    }
    return yield* Effect.interruptible(Agent.run(text, { ...options, onEvent: send }))
  }).pipe(Scope.use(place), Effect.forkDaemon, Effect.uninterruptible)
  // Only a client that goes away cancels the turn. When the daemon does, a parked call must stay parked.
  return yield* Effect.onInterrupt(Effect.interruptible(Effect.flatten(Fiber.await(turn))), () =>
    detached || daemon.isStopping() ? Effect.void : Fiber.interrupt(turn),
  )
}, Effect.uninterruptible)

/** In a cluster, the last events of a session that is moving can be lost. The answer must not be. */
const runToAnswer = (prompt: Admitted, place: Scope.CloseableScope, send: Send) =>
  Effect.suspend(() => {
    let isAnswered = false
    const watched: Send = (event) => {
      isAnswered ||= event.type === "answer"
      send(event)
    }
    return Effect.map(run(prompt, place, watched), (answer) =>
      isAnswered ? undefined : send({ type: "answer", answer }),
    )
  })

const sendFailure = (send: Send) => (failure: AgentError) =>
  Effect.map(Redactor, ({ redact }) => {
    const reason = "reason" in failure ? failure.reason : undefined
    send({ type: "error", error: { _tag: failure._tag, reason, message: redact(failure.message) } })
  })

const follow = (session: string, send: Send) =>
  Effect.flatMap(SessionEvents, (events) => events.subscribe(session, send)).pipe(
    Effect.andThen(() => send({ type: "following" })),
    Effect.andThen(Effect.interruptible(Effect.never)),
  )

const taken = (wasTaken: boolean) => ({ taken: wasTaken })

export const routes = HttpApiBuilder.group(apiOf(group), "turns", (handlers) => {
  const take = makeGauge()
  /** Nothing may interrupt it before `use` has handed the place to `run`. */
  const admitted = <A, E, R>(
    prompt: Prompt,
    use: (prompt: Admitted, place: Scope.CloseableScope) => Effect.Effect<A, E, R>,
  ) =>
    Effect.flatMap(Scope.make(), (place) =>
      Scope.extend(admit(take, prompt), place).pipe(
        Effect.onError(() => Scope.close(place, Exit.void)),
        Effect.flatMap((accepted) => use(accepted, place)),
      ),
    ).pipe(Effect.uninterruptible)

  return handlers
    .handle("prompt", ({ payload }) => orProblem(admitted(payload, run)))
    .handle("stream", ({ payload, request }) =>
      admitted(payload, (prompt, place) =>
        streamEvents(request, (send) => Effect.catchAll(runToAnswer(prompt, place, send), sendFailure(send))),
      ),
    )
    .handle("follow", ({ path, request }) =>
      Effect.scoped(
        Effect.andThen(
          takeUpTo(take, "max_streams"),
          streamEvents(request, (send) => follow(path.id, send)),
        ),
      ),
    )
    .handle("steer", ({ path, payload }) => orProblem(Effect.map(Agent.steer(path.id, payload.text), taken)))
    .handle("cancel", ({ path }) => orProblem(Effect.map(Agent.cancel(path.id), taken)))
})
