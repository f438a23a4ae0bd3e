import * as Context from "effect/Context"
import * as Data from "effect/Data"
import type * as Effect from "effect/Effect"
import type { StoreError } from "./StoreError.ts"

export const contentTypes = ["html", "svg", "markdown", "text"] as const

export interface Drawing {
  readonly type: (typeof contentTypes)[number]
  readonly content: string
}

export class CanvasError extends Data.TaggedError("CanvasError")<{
  /** `unwatched`: no console shows canvases. `script`: the expression threw, or gave no answer. */
  readonly reason: "invalid" | "empty" | "unwatched" | "script"
  readonly message: string
}> {}

type Result<A> = Effect.Effect<A, CanvasError | StoreError>

/** Named pages that the console shows. Each owner, audience and plane has its own. */
export class Canvas extends Context.Tag("chela/Canvas")<
  Canvas,
  {
    /** Replaces what the canvas holds. */
    readonly render: (id: string, drawing: Drawing) => Result<void>
    /** What was last rendered, and not what scripts have made of it since. */
    readonly snapshot: (id: string) => Result<Drawing | undefined>
    /** False when it held nothing. */
    readonly clear: (id: string) => Result<boolean>
    /** Runs JavaScript in the page of one open console, and gives the value as JSON holds it. */
    readonly evaluate: (id: string, expression: string) => Result<unknown>
  }
>() {
  static readonly serviceKind = "host"
}
