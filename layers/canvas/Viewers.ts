import * as Context from "effect/Context"
import * as Deferred from "effect/Deferred"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import type * as Scope from "effect/Scope"
import { CanvasError } from "../../services/Canvas.ts"
import { newId } from "../../services/Id.ts"

export type CanvasEvent =
  | { readonly type: "changed"; readonly key: string }
  | { readonly type: "eval"; readonly key: string; readonly request: string; readonly expression: string }

/** `json` is absent for a value that JSON cannot hold, such as `undefined`. */
export type Evaluated = { readonly error: string } | { readonly json?: string | undefined }

type Viewer = (event: CanvasEvent) => void

/** The consoles that are connected to this process. No tool reaches it. */
export class Viewers extends Context.Tag("chela/CanvasViewers")<
  Viewers,
  {
    readonly watch: (viewer: Viewer) => Effect.Effect<void, never, Scope.Scope>
    readonly changed: (key: string) => Effect.Effect<void>
    /** Only the latest viewer is asked, so that the expression runs once. */
    readonly evaluate: (key: string, expression: string) => Effect.Effect<Evaluated, CanvasError>
    readonly settle: (request: string, result: Evaluated) => Effect.Effect<void>
  }
>() {}

/** A console that is showing the chat connects only once it has seen the render. */
const connectSecs = 2
const answerSecs = 10

const unwatched = () =>
  new CanvasError({
    reason: "unwatched",
    message: 'No console is showing the canvas. It takes the daemon, and the Canvas view of "chela console".',
  })
const silent = () => new CanvasError({ reason: "script", message: `The page gave no value within ${answerSecs} s.` })

export const layer: Layer.Layer<Viewers> = Layer.sync(Viewers, () => {
  const viewers = new Set<Viewer>()
  const waiting = new Map<string, Deferred.Deferred<Evaluated>>()
  const anyone = Effect.unsafeMakeLatch()
  return Viewers.of({
    watch: (viewer) =>
      Effect.acquireRelease(
        Effect.suspend(() => {
          viewers.add(viewer)
          return anyone.open
        }),
        () =>
          Effect.suspend(() => {
            viewers.delete(viewer)
            return viewers.size === 0 ? anyone.close : Effect.void
          }),
      ),
    changed: (key) => Effect.sync(() => viewers.forEach((viewer) => viewer({ type: "changed", key }))),
    evaluate: Effect.fnUntraced(function* (key, expression) {
      yield* Effect.timeoutFail(anyone.await, { duration: connectSecs * 1000, onTimeout: unwatched })
      const request = newId("eval")
      const result = yield* Deferred.make<Evaluated>()
      waiting.set(request, result)
      ;[...viewers].at(-1)?.({ type: "eval", key, request, expression })
      return yield* Effect.timeoutFail(result, { duration: answerSecs * 1000, onTimeout: silent }).pipe(
        Effect.ensuring(Effect.sync(() => waiting.delete(request))),
      )
    }),
    settle: (request, result) =>
      Effect.sync(() => {
        const asker = waiting.get(request)
        if (asker) Deferred.unsafeDone(asker, Effect.succeed(result))
      }),
  })
})
