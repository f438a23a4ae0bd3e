import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Schema from "effect/Schema"
import { Chela, type ModelRequest, Tool } from "../../src/index.ts"
import { scriptedModel, type ScriptStep } from "../../src/testing.ts"

export const echo = Tool.make({
  name: "echo",
  description: "Repeat the text.",
  input: Schema.Struct({ text: Schema.String }),
  needs: [],
  readOnly: true,
  run: ({ text }) => Effect.succeed(text),
})

/** A reply with one call. */
export const calling = (name: string, input: unknown = {}) => ({ calls: [{ name, input }] })

/** The whole runtime on a scripted model. */
export const scripted = <T extends Tool.Needing<unknown> = never>(
  script: ReadonlyArray<ScriptStep>,
  options: Chela.Options<T> = {},
  traits?: Parameters<typeof scriptedModel>[1],
) => {
  const model = scriptedModel(script, traits)
  return { requests: model.requests, layer: Layer.provide(Chela.runtime(options), model.layer) }
}

export const resultsIn = (request: ModelRequest | undefined) =>
  (request?.messages ?? []).filter((message) => message.role === "tool")
