import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Record from "effect/Record"
import * as Schema from "effect/Schema"
import { modelsConfig } from "../../../services/config/models.ts"
import { agentsConfig, profileOf, riskProfilesConfig } from "../../../services/config/profiles.ts"
import { routingConfig } from "../../../services/config/routing.ts"
import type { Generation } from "../../../services/config/Section.ts"
import { ConfigError, ConfigGeneration } from "../../../services/ConfigGeneration.ts"
import { Models } from "../../../services/Models.ts"
import { described, Text, Whole } from "../../tool/input.ts"
import * as Tool from "../../tool/Tool.ts"
import { consentTo, editsOf, List, listOf, saved } from "./edits.ts"
import { type Planned, remove, setDefault, upsertAgent, upsertRoute } from "./routingEdits.ts"

const Input = Schema.Struct({
  action: Schema.optional(
    Schema.Literal(
      "get",
      "list_hints",
      "set_default",
      "upsert_scenario",
      "remove_scenario",
      "upsert_agent",
      "remove_agent",
    ),
  ),
  model: Schema.optional(described(Schema.String, "PROVIDER/ID, or the ID with model_provider")),
  model_provider: Schema.optional(Text),
  temperature: Schema.optional(described(Schema.Number.pipe(Schema.between(0, 2)), "Of model, wherever it is used")),
  hint: Schema.optional(described(Text, "The scenario's name")),
  keywords: Schema.optional(List),
  patterns: Schema.optional(described(List, "Exact texts")),
  min_length: Schema.optional(Whole(0)),
  max_length: Schema.optional(Whole(0)),
  priority: Schema.optional(Whole(-1_000_000)),
  classification_enabled: Schema.optional(described(Schema.Boolean, "For all scenarios")),
  remove_classification: Schema.optional(described(Schema.Boolean, "Drop this scenario's keywords and patterns")),
  name: Schema.optional(described(Text, "The agent's name")),
  allowed_tools: Schema.optional(described(List, "* is all")),
  max_iterations: Schema.optional(described(Whole(1), "The agent's steps in one turn")),
})
type Input = typeof Input.Type

const onlyReads = ({ action = "get" }: Input) => action === "get" || action === "list_hints"

const shown = (generation: Generation) => {
  const { main, fallback, settings } = modelsConfig.of(generation)
  const agents = Record.map(agentsConfig.of(generation), (table) => ({
    ...table,
    allowed_tools: profileOf(riskProfilesConfig.of(generation), table.risk_profile)?.allowed_tools,
  }))
  return { main, fallback, settings, ...routingConfig.of(generation), agents }
}

const routeEdits = (old: Generation, hint: string, model: string | undefined, input: Input): Planned => {
  const { min_length, max_length, priority, remove_classification: dropsRule } = input
  const [keywords, patterns] = [input.keywords, input.patterns].map((list) => (dropsRule ? "" : listOf(list)))
  return Either.map(
    upsertRoute(old, hint, { model, keywords, patterns, min_length, max_length, priority }),
    (edits) => [...editsOf(["routing"], { classify: input.classification_enabled }), ...edits],
  )
}

const plan = (old: Generation, input: Input, model: string | undefined): Planned => {
  const { action, hint, name } = input
  if (action === "set_default") return model ? setDefault(old, model) : Either.left("Give a model.")
  if (action === "upsert_scenario" || action === "remove_scenario") {
    if (hint === undefined) return Either.left("Give a hint.")
    return action === "remove_scenario" ? remove(old, ["routing", "routes", hint]) : routeEdits(old, hint, model, input)
  }
  if (name === undefined) return Either.left("Give the agent's name.")
  if (action === "remove_agent") return remove(old, ["agents", name])
  return upsertAgent(
    old,
    name,
    { model },
    { allowed_tools: listOf(input.allowed_tools) },
    { max_steps: input.max_iterations },
  )
}

/** A model that cannot be reached would leave nobody to put the config right. */
const usableModel = Effect.fnUntraced(function* ({ model, model_provider }: Input, generation: Generation) {
  if (!model) return model_provider ? yield* Tool.fail("Give model with model_provider.") : model
  const name = model_provider ? `${model_provider}/${model}` : model
  const ready = (yield* (yield* Models).providers(generation)).flatMap((each) => (each.isReady ? each.name : []))
  if (ready.includes(/^([^/]+)\/./.exec(name)?.[1] ?? "")) return name
  return yield* Tool.fail(
    `${name} is not PROVIDER/ID of a provider with a key and an address. Those are: ${ready.join(", ")}.`,
  )
})

export default Tool.make({
  name: "model_routing_config",
  description:
    "Show or change the default model, the scenarios that route prompts to other models, and agent profiles. Fields left out stay.",
  input: Input,
  needs: [ConfigGeneration, Models],
  readOnly: onlyReads,
  consent: (input) => (onlyReads(input) ? undefined : consentTo(input, "models or agents")),
  insists: true,
  run: (input) =>
    Effect.gen(function* () {
      const config = yield* ConfigGeneration
      const current = yield* config.current()
      if (input.action === "list_hints") return { data: Object.keys(routingConfig.of(current).routes) }
      if (onlyReads(input)) return { data: shown(current) }
      const model = yield* usableModel(input, current)
      const { temperature } = input
      if (temperature !== undefined && !model) return yield* Tool.fail("Give the model that the temperature is for.")
      const settings = model ? editsOf(["models", "settings", model], { temperature }) : []
      const data = shown(
        yield* config.update((old) =>
          Either.mapBoth(plan(old, input, model), {
            onLeft: (why) => new ConfigError({ message: `Not saved. ${why}` }),
            onRight: (edits) => [...edits, ...settings],
          }),
        ),
      )
      return { output: `${saved}\n${JSON.stringify(data)}`, data }
    }),
})
