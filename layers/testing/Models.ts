import * as Effect from "effect/Effect"
import { noUsage, type Usage } from "../../services/Message.ts"
import { type Model, ModelError, type ModelReply, type ModelRequest, Models } from "../../services/Models.ts"
import { mock } from "./mock.ts"

export interface ScriptedReply {
  readonly text?: string
  /** A string `input` is taken as the raw JSON text. */
  readonly calls?: ReadonlyArray<{ readonly name: string; readonly input?: unknown; readonly id?: string }>
  readonly stop?: ModelReply["stop"]
  readonly usage?: Partial<Usage>
  readonly costUsd?: number
}

type Outcome = string | ScriptedReply | Effect.Effect<string | ScriptedReply, ModelError>

/** A text, a reply with calls, a `ModelError` or other effect, or a function of the request that gives one of those. */
export type ScriptStep = Outcome | ((request: ModelRequest) => Outcome)

/** A model that gives one step of the script for each request, and fails when the script has run out. */
export const scriptedModel = (
  script: ReadonlyArray<ScriptStep>,
  options: Partial<Pick<Model, "contextWindow" | "isPriced">> = {},
) => {
  const requests: Array<ModelRequest> = []
  const model: Model = {
    name: "scripted/model",
    contextWindow: undefined,
    ...options,
    complete: Effect.fnUntraced(function* (request, onDelta) {
      const step = script[requests.push({ ...request, messages: [...request.messages] }) - 1]
      if (step === undefined) {
        return yield* new ModelError({ reason: "rejected", message: `The script has only ${script.length} replies.` })
      }
      const outcome = typeof step === "function" ? step(request) : step
      const given = Effect.isEffect(outcome) ? yield* outcome : outcome
      const {
        text = "",
        calls = [],
        stop = "end",
        usage,
        costUsd,
      }: ScriptedReply = typeof given === "string" ? { text: given } : given
      for (const word of text.match(/\s*\S+\s*/g) ?? []) onDelta({ type: "text", text: word })
      const made = calls.map(({ name, input = {}, id }, i) => ({
        id: id ?? `call_${requests.length}_${i + 1}`,
        name,
        arguments: typeof input === "string" ? input : JSON.stringify(input),
      }))
      return {
        message: { role: "assistant", text, calls: made, model: model.name },
        stop,
        usage: { ...noUsage, ...usage },
        costUsd,
      } as const
    }),
  }
  const providers = [{ name: "scripted", isReady: true, models: [model.name] }]
  return {
    requests,
    ...mock(Models, { resolve: () => Effect.succeed(model), providers: () => Effect.succeed(providers) }),
  }
}
