import * as Context from "effect/Context"
import * as Data from "effect/Data"
import type * as Effect from "effect/Effect"
import { Http, type HttpError } from "./Http.ts"

export class NotText extends Data.TaggedError("NotText")<{ readonly message: string }> {}

export interface Page {
  /** After redirects. */
  readonly url: string
  readonly mediaType: string
  readonly title: string | undefined
  readonly text: string
  /** Whether the page went on past the size limit. */
  readonly truncated: boolean
}

/** Web pages as text, under the rules of `[web_fetch]`. */
export class Pages extends Context.Tag("chela/Pages")<
  Pages,
  {
    /** HTML becomes Markdown unless `raw` is set. Other text comes as it is. */
    readonly fetch: (
      url: string,
      options?: { readonly raw?: boolean | undefined },
    ) => Effect.Effect<Page, HttpError | NotText>
  }
>() {
  static readonly serviceKind = "kernel"
  static readonly reaches = [Http]
}
