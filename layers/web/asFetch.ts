import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Exit from "effect/Exit"
import * as Scope from "effect/Scope"
import * as Stream from "effect/Stream"
import { type Http, httpMethods, type HttpRequest } from "../../services/Http.ts"

export type Fetch = (url: string | URL | Request, init?: RequestInit) => Promise<Response>

const withoutBody = new Set([204, 205, 304])

/** The guarded client as a `fetch`, for an SDK. `open` must bring its caller. A redirect is the response. */
export const asFetch =
  (open: Http["Type"]["open"], limits: Omit<HttpRequest, "url">): Fetch =>
  async (url, init) => {
    const request = new Request(url, { ...init, signal: null })
    const body = request.body ? new Uint8Array(await request.arrayBuffer()) : undefined
    const signal = init?.signal ?? undefined
    signal?.throwIfAborted()
    const scope = Effect.runSync(Scope.make())
    const close = () => {
      signal?.removeEventListener("abort", close)
      Effect.runFork(Scope.close(scope, Exit.void))
    }
    signal?.addEventListener("abort", close)
    const opened = await open({
      ...limits,
      url: request.url,
      method: httpMethods.find((method) => method === request.method),
      headers: Object.fromEntries(request.headers),
      body,
      maxRedirects: 0,
    }).pipe(Scope.extend(scope), Effect.either, Effect.runPromise)
    if (Either.isLeft(opened) || withoutBody.has(opened.right.status)) close()
    const { status, headers, body: chunks } = Either.getOrThrowWith(opened, (error) => signal?.reason ?? error)
    const stream = withoutBody.has(status) ? null : Stream.toReadableStream(Stream.ensuring(chunks, Effect.sync(close)))
    return new Response(stream, { status, headers })
  }
