import * as Context from "effect/Context"
import * as Data from "effect/Data"
import type * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import type * as Stream from "effect/Stream"

/** Its message names the host at most, since a path or a query may hold a key. */
export class HttpError extends Data.TaggedError("HttpError")<{
  readonly reason: "invalid" | "refused" | "unreachable" | "timeout" | "redirect" | "too_large" | "status"
  readonly message: string
}> {}

export const httpMethods = ["GET", "POST", "PUT", "DELETE", "PATCH", "HEAD", "OPTIONS"] as const
export type HttpMethod = (typeof httpMethods)[number]

export interface FilePart {
  readonly filename: string
  readonly content: Uint8Array
  readonly type?: string | undefined
}

export type HttpBody =
  | string
  | Uint8Array
  | { readonly json: unknown }
  | { readonly form: Readonly<Record<string, string>> }
  | { readonly multipart: ReadonlyArray<readonly [name: string, value: string | FilePart]> }
  /** It runs again if a redirect asks for the body again. Without a length it is sent in chunks. */
  | { readonly stream: Stream.Stream<Uint8Array, unknown>; readonly length?: number | undefined }

/** A name covers its subdomains, and `*` covers everything. Blocked wins. */
export interface Domains {
  readonly allowed_domains: ReadonlyArray<string>
  readonly blocked_domains?: ReadonlyArray<string> | undefined
}

/** Where a request may go, beyond the rule on private addresses. It holds on every redirect. */
export interface Destinations {
  /**
   * An address that the operator's config names. That origin alone may be private.
   * Never pass anything here that a model or a page supplied.
   */
  readonly configured?: string | undefined
  readonly domains?: Domains | undefined
  /** When set, only these hosts may be reached without TLS. */
  readonly plainHttpHosts?: ReadonlyArray<string> | undefined
}

export interface HttpRequest extends Destinations {
  readonly url: string
  /** Default: GET, or POST with a body. */
  readonly method?: HttpMethod | undefined
  /** Encoded, and added to the URL's own. */
  readonly query?: Readonly<Record<string, string | number | boolean | undefined>> | undefined
  readonly headers?: Readonly<Record<string, string>> | undefined
  readonly body?: HttpBody | undefined
  /** Of the response, once decompressed. Default: 10 MiB. */
  readonly maxBytes?: number | undefined
  /** Keeps the start of a longer response, instead of failing. Only `send` does so. */
  readonly truncate?: boolean | undefined
  /** For the whole exchange, with its redirects and its body. Default: 30 s. */
  readonly timeoutMs?: number | undefined
  /** Default: 10. With 0, a redirect is the response. */
  readonly maxRedirects?: number | undefined
  /** The name that `proxy.services` knows the sender by, such as `tool.web_fetch`. */
  readonly service?: string | undefined
}

export interface HttpHead {
  /** After redirects. */
  readonly url: string
  readonly status: number
  /** By lower-case name. */
  readonly headers: Readonly<Record<string, string>>
  /** The content type in lower case without its parameters, or "". */
  readonly mediaType: string
}

export interface HttpResponse extends HttpHead {
  readonly bytes: Uint8Array
  readonly truncated: boolean
  /** Decoded by byte order mark, then header, then an HTML page's meta tag, then as UTF-8. */
  readonly text: () => string
}

export interface HttpStream extends HttpHead {
  readonly body: Stream.Stream<Uint8Array, HttpError>
}

/** The one guarded HTTP client. Any status is a response. */
export class Http extends Context.Tag("chela/Http")<
  Http,
  {
    readonly send: (request: HttpRequest) => Effect.Effect<HttpResponse, HttpError>
    /** For a download. The body can be read once, until the scope closes. */
    readonly open: (request: HttpRequest) => Effect.Effect<HttpStream, HttpError, Scope.Scope>
    /** For a program that connects by itself, such as a browser. Gives the addresses that it may connect to. */
    readonly vet: (url: string, destinations?: Destinations) => Effect.Effect<ReadonlyArray<string>, HttpError>
  }
>() {
  static readonly serviceKind = "request"
}

export const isSuccess = ({ status }: HttpHead): boolean => status >= 200 && status < 300
