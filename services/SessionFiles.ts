import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import type { StoreError } from "./StoreError.ts"

/** A conversation's undo copies and its own folder. It is the operator's: no tool needs it. */
export class SessionFiles extends Context.Tag("chela/SessionFiles")<
  SessionFiles,
  {
    /** Git worktrees stay, since they may hold work that is nowhere else. */
    readonly forget: (session: string) => Effect.Effect<void, StoreError>
  }
>() {}
