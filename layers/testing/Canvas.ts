import * as Effect from "effect/Effect"
import { Canvas } from "../../services/Canvas.ts"
import { makeCanvas } from "../canvas/Canvas.ts"
import { throwawayDatabase } from "./database.ts"
import { mock } from "./mock.ts"

/** `values` gives what each expression evaluates to. Any other one throws in the page. */
export const mockCanvas = (values: Readonly<Record<string, unknown>> = {}) =>
  mock(
    Canvas,
    makeCanvas(throwawayDatabase(), {
      changed: () => Effect.void,
      evaluate: (_, expression) =>
        Effect.succeed(
          Object.hasOwn(values, expression)
            ? { json: JSON.stringify(values[expression]) }
            : { error: `The mock has no value for ${expression}.` },
        ),
    }),
  )
