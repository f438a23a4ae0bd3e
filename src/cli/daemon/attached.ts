import * as Deferred from "effect/Deferred"
import * as Effect from "effect/Effect"
import * as FiberMap from "effect/FiberMap"
import type * as Layer from "effect/Layer"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import { Approvals } from "../../../services/Approvals.ts"
import { type ParkedCall, SessionError } from "../../../services/Journal.ts"
import { ModelError } from "../../../services/Models.ts"
import type { AgentEvent, Answer } from "../../../services/Turn.ts"
import type { Front } from "../front.ts"
import { note } from "../output.ts"
import { call, follow, type Gateway, GatewayError } from "./client.ts"

type Streamed =
  | AgentEvent
  | { readonly type: "following" }
  | { readonly type: "error"; readonly error: { readonly message: string } }

const errorOf = (error: { readonly message: string }) =>
  Option.getOrElse(
    Schema.decodeUnknownOption(Schema.Union(ModelError, SessionError))(error),
    () => new GatewayError({ reason: "refused", message: error.message }),
  )

/** Turns that run in the daemon. This process answers their questions, so `--yes` cannot outlast it. */
export const attached = Effect.fnUntraced(function* (gateway: Gateway, yes: boolean, asking: Layer.Layer<Approvals>) {
  const questions = yield* FiberMap.make<string>()
  const fork = yield* FiberMap.runtime(questions)()
  const { ask } = yield* Effect.provide(Approvals, asking)
  const asked = new Set<string>()

  const answer = Effect.fnUntraced(
    function* (parked: ParkedCall, isOwn: boolean) {
      const verdict = yes && isOwn ? { answer: "approve", by: `${parked.owner} --yes` } : yield* ask(parked)
      if (verdict.answer !== "nobody") yield* call(gateway, "POST", `/api/approvals/${parked.id}`, verdict)
    },
    Effect.catchAll(({ message }) => Effect.sync(() => note(message, "yellow"))),
  )

  const attend = (event: AgentEvent, isOwn: boolean) => {
    // A result withdraws a question that was answered elsewhere.
    if (event.type === "tool_result") fork(`${event.result.receipt.session} ${event.id}`, Effect.void)
    if (event.type !== "parked" || asked.has(event.call.id)) return
    asked.add(event.call.id)
    fork(`${event.call.sessionId} ${event.call.callId}`, answer(event.call, isOwn))
  }

  let isPrompting = false
  /** The answers that a subscriber has been shown since the last prompt. */
  let shown: Set<string> | undefined

  const run: Front["run"] = Effect.fnUntraced(function* (text, { onEvent, approvals, ...options }) {
    const body = {
      ...options,
      text,
      searchPath: process.env["PATH"],
      approvals: approvals === "yes" ? "ask" : approvals,
    }
    const result = yield* Deferred.make<Answer, ReturnType<typeof errorOf>>()
    isPrompting = true
    shown?.clear()
    yield* follow<Streamed>(gateway, "/api/prompts/stream", body, (event) => {
      if (event.type === "following") return
      if (event.type === "error") return Deferred.unsafeDone(result, Effect.fail(errorOf(event.error)))
      if (event.type === "answer") Deferred.unsafeDone(result, Effect.succeed(event.answer))
      onEvent?.(event)
      attend(event, true)
    })
    isPrompting = false
    yield* Deferred.fail(
      result,
      new GatewayError({ reason: "lost", message: "The daemon stopped before the turn ended." }),
    )
    const given = yield* result
    // The subscriber's events come by another connection, which may be behind.
    const isShown = () => shown?.has(JSON.stringify(given)) !== false
    while (!isShown()) yield* Effect.sleep(2)
    return given
  })

  const subscribe: Front["subscribe"] = Effect.fnUntraced(function* (session, listener) {
    const ready = yield* Deferred.make<void, GatewayError>()
    shown = new Set()
    yield* follow<Streamed>(gateway, `/api/sessions/${encodeURIComponent(session)}/stream`, undefined, (event) => {
      if (event.type === "following" || event.type === "error") return Deferred.unsafeDone(ready, Effect.void)
      listener(event)
      if (event.type === "answer") shown?.add(JSON.stringify(event.answer))
      const isChilds = event.type === "parked" && event.call.sessionId !== session
      if (!isPrompting || isChilds) attend(event, isChilds)
    }).pipe(
      Effect.catchAll((error) => Deferred.fail(ready, error)),
      Effect.ensuring(Effect.sync(() => (shown = undefined))),
      Effect.forkScoped,
    )
    yield* ready
  })

  return { run, subscribe, place: gateway } satisfies Front
})
