import * as Effect from "effect/Effect"
import type { Workspace } from "../../services/Workspace.ts"
import { withSeparator } from "../paths.ts"

/** Gives real paths their shortest spelling that the caller can use again. */
export const namer = (workspace: Workspace["Type"]): Effect.Effect<(real: string) => string> =>
  Effect.match(Effect.map(workspace.resolve(".", "read"), withSeparator), {
    onFailure: () => (real: string) => real,
    onSuccess: (start) => (real: string) => (real.startsWith(start) ? real.slice(start.length) : real),
  })
