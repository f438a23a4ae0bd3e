import * as Context from "effect/Context"
import * as Data from "effect/Data"
import type * as Effect from "effect/Effect"
import type { MouseButton, Point } from "./Desktop.ts"
import { Http, type HttpError } from "./Http.ts"

export class BrowserError extends Data.TaggedError("BrowserError")<{ readonly message: string }> {}

/** A selector is a snapshot's ref such as `@e1`, CSS, or `text=…`. */
export type Target =
  | string
  | { readonly by: "role" | "text" | "label" | "placeholder" | "testid"; readonly value: string }

export type PageCommand =
  | { readonly do: "open"; readonly url: string }
  | { readonly do: "snapshot"; readonly depth?: number | undefined }
  | { readonly do: "title" | "url" }
  | { readonly do: "click" | "hover" | "check" | "text" | "visible" | "wait"; readonly target: Target }
  | { readonly do: "fill" | "type" | "select"; readonly target: Target; readonly text: string }
  | { readonly do: "press" | "keys"; readonly text: string }
  | { readonly do: "scroll" | "move"; readonly to: Point }
  | { readonly do: "clickAt"; readonly to: Point; readonly button?: MouseButton | undefined }
  | { readonly do: "drag"; readonly from: Point; readonly to: Point }

/** A page for each conversation, with no cookies but its own. Every connection that it makes passes the guard. */
export class Browser extends Context.Tag("chela/Browser")<
  Browser,
  {
    /** Gives what was read, if anything, and what the guard refused meanwhile. */
    readonly perform: (
      command: PageCommand,
    ) => Effect.Effect<
      { readonly text: string | undefined; readonly refused: ReadonlyArray<string> },
      BrowserError | HttpError
    >
    /** A PNG. */
    readonly screenshot: (fullPage: boolean) => Effect.Effect<Uint8Array, BrowserError>
    readonly close: () => Effect.Effect<void>
  }
>() {
  static readonly serviceKind = "request"
  static readonly reaches = [Http]
}
