import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { SessionModel } from "../../../services/SessionModel.ts"
import { described, Text } from "../../tool/input.ts"
import * as Tool from "../../tool/Tool.ts"

const Input = Schema.Struct({
  action: Schema.Literal("get", "set", "list_model_providers", "list_models"),
  model_provider: Schema.optional(Text),
  model: Schema.optional(described(Text, "An id of model_provider, or PROVIDER/ID")),
})

/** ZeroClaw writes a provider as a dotted profile, such as `openai.default`. */
const providerIn = ({ model_provider }: typeof Input.Type) => model_provider?.replace(/\.default$/, "")
const nameIn = (input: typeof Input.Type) => [providerIn(input), input.model].filter(Boolean).join("/")

export default Tool.make({
  name: "model_switch",
  description: "Show or change the model of this conversation, or list providers and models.",
  input: Input,
  needs: [SessionModel],
  readOnly: ({ action }) => action !== "set",
  consent: (input) => (input.action === "set" ? `It sends this whole conversation to ${nameIn(input)}.` : undefined),
  run: (input) =>
    Effect.gen(function* () {
      const model = yield* SessionModel
      if (input.action === "get") return { data: { model: yield* model.current() } }
      if (input.action === "set") {
        if (input.model === undefined) return yield* Tool.fail("set needs a model.")
        yield* model.switchTo(nameIn(input))
        return `From the next step, this conversation uses ${nameIn(input)}.`
      }
      const providers = yield* model.providers()
      if (input.action === "list_model_providers") {
        return { data: { providers: providers.map(({ name, isReady }) => ({ name, isReady })) } }
      }
      const wanted = providerIn(input)
      const chosen = providers.filter(({ name, isReady }) => (wanted === undefined ? isReady : name === wanted))
      if (wanted !== undefined && chosen.length === 0) return yield* Tool.fail(`There is no provider "${wanted}".`)
      return { data: { models: chosen.flatMap(({ models }) => models), note: "The provider may serve others too." } }
    }),
})
