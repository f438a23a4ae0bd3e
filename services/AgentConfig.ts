import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import type { Section } from "./config/Section.ts"
import type { Principal } from "./Principal.ts"

/** The settings that the call began with, and whom it is for. */
export class AgentConfig extends Context.Tag("chela/AgentConfig")<
  AgentConfig,
  {
    readonly get: <A>(section: Section<A>) => Effect.Effect<A>
    readonly principal: () => Effect.Effect<Principal>
  }
>() {
  static readonly serviceKind = "request"
}
