import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import type { Caller } from "./Caller.ts"
import type { StoreError } from "./StoreError.ts"

export const sessionScope = (id: string): string => `session:${id}`

/** A conversation reads its own spills. Calls outside any conversation share theirs by owner, audience and plane. */
export const spillScope = (caller: Caller): string =>
  caller.notes === undefined
    ? `calls:${JSON.stringify([caller.owner, caller.audience, caller.plane ?? ""])}`
    : sessionScope(caller.log.id)

/** Results too long to show at once, kept for the current caller. */
export class Spills extends Context.Tag("chela/Spills")<
  Spills,
  {
    readonly save: (callId: string, text: string) => Effect.Effect<void, StoreError>
    readonly load: (callId: string) => Effect.Effect<string | undefined, StoreError>
    /** Drops all those of one conversation. */
    readonly forget: (session: string) => Effect.Effect<void, StoreError>
  }
>() {
  static readonly serviceKind = "host"
}
