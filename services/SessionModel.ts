import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import { type ModelError, Models, type ProviderListing } from "./Models.ts"
import type { StoreError } from "./StoreError.ts"

export interface Question {
  readonly system: string
  readonly prompt: string
  /** `provider/id`. Default: the conversation's. */
  readonly model?: string | undefined
  readonly temperature?: number | undefined
}

/** The model of the current conversation. */
export class SessionModel extends Context.Tag("chela/SessionModel")<
  SessionModel,
  {
    /** As `provider/id`. */
    readonly current: () => Effect.Effect<string, ModelError>
    readonly providers: () => Effect.Effect<ReadonlyArray<ProviderListing>>
    /** Applies from the next step, until a prompt chooses anew. The config is not changed. */
    readonly switchTo: (model: string) => Effect.Effect<void, ModelError>
    /** One whole reply, with no tools and no history, within the conversation's budget. */
    readonly ask: (question: Question) => Effect.Effect<string, ModelError | StoreError>
  }
>() {
  static readonly serviceKind = "host"
  static readonly reaches = [Models]
}
