import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"

/** Something that the model should know. Both run for the current caller, and give "" to say nothing. */
export interface BriefingSource {
  /** Joins the system prompt, so it must give the same bytes for as long as nothing real changes. */
  readonly standing?: Effect.Effect<string>
  /** Goes after one message of the user, where it cannot disturb the cached prefix. */
  readonly forMessage?: (text: string) => Effect.Effect<string>
}

export class Briefing extends Context.Tag("chela/Briefing")<
  Briefing,
  {
    readonly add: (source: BriefingSource) => Effect.Effect<void, never, Scope.Scope>
    readonly sources: () => ReadonlyArray<BriefingSource>
  }
>() {
  static readonly serviceKind = "host"
}
