import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Predicate from "effect/Predicate"
import { SessionError } from "../../services/Journal.ts"
import { plainCall, type Prepare, type Registration } from "../../services/ToolCalls.ts"
import type { ToolSpec } from "../../services/ToolSpec.ts"
import { checkOf } from "../tool/jsonSchema.ts"

/** The tool through which one turn gives its answer. */
export interface Structured extends Registration {
  /** The value of the last call that passed the schema, once. */
  readonly take: () => { readonly value: unknown } | undefined
}

const traits = { readOnly: true, destructive: false, concurrent: false, repeatable: false }

export const structuredOutput = (schema: ToolSpec["parameters"]): Either.Either<Structured, SessionError> =>
  Either.mapBoth(checkOf(schema, "person"), {
    onLeft: (message) => new SessionError({ reason: "invalid", message }),
    onRight: (check) => {
      // The input of a tool is always an object.
      const isWrapped = schema["type"] !== "object"
      const { $defs, definitions } = schema
      const wrapped = { type: "object", properties: { value: schema }, required: ["value"], $defs, definitions }
      let given: ReturnType<Structured["take"]>

      const prepare: Prepare = (input) => {
        if (isWrapped && !Predicate.hasProperty(input, "value")) return Either.left("value is missing")
        const value = isWrapped && Predicate.hasProperty(input, "value") ? input.value : input
        const issues = check(value)
        if (issues !== undefined) return Either.left(issues)
        const run = Effect.sync(() => {
          given = { value }
          return { success: true, output: JSON.stringify(value), data: value }
        })
        return Either.right(plainCall(traits, undefined, run))
      }
      const spec: ToolSpec = {
        name: "structured_output",
        description: "Give your final answer by calling this, once the work is done. It ends your turn.",
        parameters: isWrapped ? wrapped : schema,
        tier: 3,
        needs: [],
        reach: [],
        traits,
        asks: false,
        loaded: "core",
        source: "builtin",
      }
      const take = () => {
        const last = given
        given = undefined
        return last
      }
      return { spec, load: Effect.succeed(prepare), take }
    },
  })
