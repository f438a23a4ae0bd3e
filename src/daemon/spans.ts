import * as OtlpSerialization from "@effect/opentelemetry/OtlpSerialization"
import * as OtlpTracer from "@effect/opentelemetry/OtlpTracer"
import * as FetchHttpClient from "@effect/platform/FetchHttpClient"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import * as FiberSet from "effect/FiberSet"
import * as Option from "effect/Option"
import type { Span } from "effect/Tracer"
import { version } from "../../layers/version.ts"
import { Sessions } from "../../services/Sessions.ts"
import type { Observer } from "./activity.ts"

/** Makes a span of each turn and each of its calls. They hold names, outcomes and counts, and nothing that was said. */
export const spansTo = Effect.fnUntraced(function* (url: string) {
  const tracer = yield* OtlpTracer.make({ url, resource: { serviceName: "chela", serviceVersion: version } }).pipe(
    Effect.provide([FetchHttpClient.layer, OtlpSerialization.layerJson]),
  )
  const sessions = yield* Sessions
  const clock = yield* Effect.clock
  const fork = yield* FiberSet.makeRuntime()
  const turns = new Map<string, { readonly span: Span; readonly calls: Map<string, Span> }>()

  const begin = (name: string, parent?: Span) =>
    tracer.span(name, Option.fromNullable(parent), Context.empty(), [], clock.unsafeCurrentTimeNanos(), "internal")

  const end = (span: Span | undefined, outcome: string) => {
    span?.attribute("chela.outcome", outcome)
    span?.end(
      clock.unsafeCurrentTimeNanos(),
      ["completed", "succeeded"].includes(outcome) ? Exit.void : Exit.fail(outcome),
    )
  }

  const endTurn = (session: string, outcome: string) => {
    const turn = turns.get(session)
    for (const call of turn?.calls.values() ?? []) end(call, "interrupted")
    end(turn?.span, outcome)
    turns.delete(session)
  }

  const observe: Observer = (session, event) => {
    const turn = turns.get(session)
    if (event.type === "started") {
      endTurn(session, "failed")
      const span = begin("invoke_agent")
      span.attribute("gen_ai.conversation.id", session)
      span.attribute("gen_ai.request.model", event.model)
      turns.set(session, { span, calls: new Map() })
      // A turn that fails gives no answer.
      fork(
        Effect.map(
          Effect.exit(sessions.settled(session)),
          () => turns.get(session)?.span === span && endTurn(session, "failed"),
        ),
      )
    } else if (event.type === "tool_call") {
      turn?.calls.set(event.id, begin(`execute_tool ${event.name}`, turn.span))
    } else if (event.type === "tool_result") {
      end(turn?.calls.get(event.id), event.result.receipt.outcome)
      turn?.calls.delete(event.id)
    } else if (event.type === "answer") {
      turn?.span.attribute("gen_ai.usage.input_tokens", event.answer.usage.inputTokens)
      turn?.span.attribute("gen_ai.usage.output_tokens", event.answer.usage.outputTokens)
      endTurn(session, event.answer.stop)
    }
  }
  return observe
})
