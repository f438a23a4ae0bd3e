import type { NonEmptyReadonlyArray } from "effect/Array"
import type * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import { type Model, ModelError, type ModelRequest } from "../../services/Models.ts"

const restMs = 60_000

/** Unknown if any is. */
const highest = (values: ReadonlyArray<number | undefined>) =>
  values.every((value) => value !== undefined) ? Math.max(...values) : undefined

/** It was fitted to another model's window, and a local server would cut it without a word. */
const overflowOf = ({ name, contextWindow = Infinity }: Model, { tokens = 0 }: ModelRequest) =>
  tokens < contextWindow
    ? undefined
    : new ModelError({ reason: "context_overflow", message: `The request does not fit the window of ${name}.` })

/** Tries each model in turn. One that is down goes last for a minute, so that each step does not wait for it again. */
export const withFailover = (models: NonEmptyReadonlyArray<Model>, clock: Clock.Clock): Model => {
  const [first] = models
  if (models.length === 1) return first
  const restsUntil = new Map<Model, number>()
  const isResting = (model: Model) => (restsUntil.get(model) ?? 0) > clock.unsafeCurrentTimeMillis()
  const inOrder = () => models.toSorted((a, b) => Number(isResting(a)) - Number(isResting(b)))
  let overflowed: Model | undefined

  return {
    name: first.name,
    isPriced: models.every((model) => model.isPriced),
    outputLimit: highest(models.map((model) => model.outputLimit)),
    mostCostUsd: (input, output) => highest(models.map((model) => model.mostCostUsd?.(input, output))),
    get contextWindow() {
      return (overflowed ?? inOrder()[0])?.contextWindow
    },
    complete: Effect.fnUntraced(function* (request, onDelta) {
      const order = inOrder()
      const errors: Array<ModelError> = []
      overflowed = undefined
      for (const [i, model] of order.entries()) {
        const outcome = yield* Effect.merge(overflowOf(model, request) ?? model.complete(request, onDelta))
        if (!(outcome instanceof ModelError)) return outcome
        if (outcome.reason === "context_overflow") {
          overflowed = model
          return yield* outcome
        }
        // A refusal of one request is no reason to keep the next from it.
        if (outcome.reason !== "rejected") restsUntil.set(model, clock.unsafeCurrentTimeMillis() + restMs)
        errors.push(outcome)
        const next = order[i + 1]
        if (next) onDelta({ type: "retry", text: `${outcome.message} Switching to ${next.name}.` })
      }
      const message = errors.map((error) => error.message).join("\n")
      return yield* new ModelError({
        reason: errors[0]?.reason ?? "unavailable",
        message,
        timeout: errors.at(-1)?.timeout,
      })
    }),
  }
}
