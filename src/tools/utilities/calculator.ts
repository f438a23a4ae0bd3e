import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { messageOf } from "../../../services/causes.ts"
import { described, Text, Whole } from "../../tool/input.ts"
import * as Tool from "../../tool/Tool.ts"
import { apply, exactly, operations, refuse, type Value } from "./arithmetic.ts"
import { evaluate } from "./expression.ts"

const Figure = Schema.optional(Schema.Number)

const Input = Schema.Struct({
  expression: Schema.optional(described(Text.pipe(Schema.maxLength(4000)), "Such as (2 + 3)^2 / sqrt(7). Radians")),
  function: Schema.optional(described(Schema.Literal(...operations.keys()), "Instead of an expression")),
  values: Schema.optional(Schema.Array(Schema.Number).pipe(Schema.maxItems(10_000))),
  a: Figure,
  b: Figure,
  x: Figure,
  base: Figure,
  decimals: Schema.optional(Whole(0, 15)),
  p: Figure,
  min_val: Figure,
  max_val: Figure,
})

const calculate = ({ expression, function: name, ...given }: typeof Input.Type): Value => {
  const named = new Map(Object.entries(given))
  if (name === undefined) {
    if (expression === undefined || named.size > 0) return refuse("Give an expression alone, or a function.")
    return evaluate(expression)
  }
  const takes = operations.get(name)?.takes ?? []
  const isPair = takes.join() === "values" && [...named.keys()].toSorted().join() === "a,b"
  const keys = isPair ? ["a", "b"] : takes.map((each) => each.replace("?", ""))
  const isMissing = !isPair && takes.some((key) => !key.endsWith("?") && !named.has(key))
  if (expression !== undefined || isMissing || [...named.keys()].some((key) => !keys.includes(key))) {
    refuse(`${name} takes ${takes.join(", ")}.`)
  }
  return apply(name, keys.flatMap((key) => named.get(key) ?? []).map(exactly))
}

export default Tool.make({
  name: "calculator",
  description: "Calculate an arithmetic expression, or a statistic of some numbers. Whole numbers are exact.",
  input: Input,
  needs: [],
  readOnly: true,
  run: (input) =>
    Effect.try({
      try: () => {
        const value = calculate(input)
        return String(typeof value === "bigint" ? value : Number(value.toPrecision(15)))
      },
      catch: (cause) => new Tool.ToolError({ message: messageOf(cause) }),
    }),
})
