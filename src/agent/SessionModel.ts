import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { currentCaller } from "../../services/Caller.ts"
import { Journal } from "../../services/Journal.ts"
import { type ModelChoice, ModelError, Models } from "../../services/Models.ts"
import { Reservations } from "../../services/Reservations.ts"
import { SessionModel } from "../../services/SessionModel.ts"
import { choiceOf, setupOf, switchedModelNote } from "../../services/Turn.ts"
import { budgetOf } from "./budget.ts"

const providerOf = (model: string | undefined) => model?.split("/")[0]

const make = Effect.gen(function* () {
  const models = yield* Models
  const journal = yield* Journal
  const reservations = yield* Reservations

  const resolve = Effect.fnUntraced(function* (name?: string) {
    const { notes, generation } = yield* currentCaller
    const setup = setupOf(notes)
    // An address that was given with the prompt belongs to that prompt's provider.
    const baseUrl = providerOf(name) === providerOf(setup.choice?.model) ? setup.choice?.baseUrl : undefined
    const choice: ModelChoice = name === undefined ? choiceOf(notes) : { model: name, baseUrl }
    return { choice, model: yield* models.resolve(choice, generation, name === undefined ? setup.role : "main") }
  })

  return SessionModel.of({
    current: () => Effect.map(resolve(), ({ model }) => model.name),
    providers: () => Effect.flatMap(currentCaller, ({ generation }) => models.providers(generation)),
    switchTo: Effect.fnUntraced(function* (name) {
      const { notes } = yield* currentCaller
      if (!notes)
        return yield* new ModelError({ reason: "setup", message: "Only a conversation has a model to switch." })
      const { choice } = yield* resolve(name)
      notes.set(switchedModelNote, choice)
    }),
    ask: Effect.fnUntraced(function* ({ system, prompt, model: name, temperature }) {
      const caller = yield* currentCaller
      const { model } = yield* resolve(name)
      const budget = budgetOf(journal, reservations, caller)
      if (budget) yield* Effect.addFinalizer(() => budget.release)
      const overBudget = budget && (yield* budget.reserve(model, system.length + prompt.length))
      if (overBudget) return yield* new ModelError({ reason: "quota", message: overBudget })
      const request = { system, messages: [{ role: "user", text: prompt }], tools: [], temperature } as const
      const { message, stop, usage, costUsd } = yield* model.complete(request, () => {})
      yield* caller.log.commit({ type: "spent", usage, costUsd, account: setupOf(caller.notes).account })
      if (stop === "end") return message.text
      const why = stop === "length" ? "The reply reached the output limit. Ask for less." : "The model refused."
      return yield* new ModelError({ reason: "rejected", message: why })
    }, Effect.scoped),
  })
})

export const layer: Layer.Layer<SessionModel, never, Models | Journal | Reservations> = Layer.effect(SessionModel, make)
