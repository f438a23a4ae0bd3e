import * as Context from "effect/Context"
import * as Data from "effect/Data"
import type * as Effect from "effect/Effect"

export class EditorError extends Data.TaggedError("EditorError")<{ readonly message: string }> {}

export interface Parcel {
  readonly title: string
  readonly mediaType: string | undefined
  readonly bytes: Uint8Array
}

/** Hands files to the editor that the current conversation runs in. */
export class Editor extends Context.Tag("chela/Editor")<
  Editor,
  {
    /** Gives the URI that the editor knows the file by. */
    readonly deliver: (parcel: Parcel) => Effect.Effect<string, EditorError>
  }
>() {
  static readonly serviceKind = "host"
}
