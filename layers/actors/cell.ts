import * as Cause from "effect/Cause"
import * as Deferred from "effect/Deferred"
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import * as Fiber from "effect/Fiber"
import * as FiberId from "effect/FiberId"
import * as Scope from "effect/Scope"
import { ActorError, type ActorMessage, type Self } from "../../services/Actors.ts"

type AnyReply = Deferred.Deferred<unknown, unknown>
export type Handle = (message: ActorMessage, reply: AnyReply) => Effect.Effect<unknown, unknown, Scope.Scope>

export interface Host {
  readonly activate: (self: Self) => Effect.Effect<Handle, never, Scope.Scope>
  readonly fork: <A>(effect: Effect.Effect<A>) => Fiber.RuntimeFiber<A>
  readonly now: () => number
  readonly forget: (id: string) => void
}

/** One local actor: an array for an inbox, and a fiber only while there is something in it. */
export class Cell {
  readonly inbox: Array<readonly [ActorMessage, AnyReply]> = []
  private readonly id: string
  private readonly host: Host
  private readonly unanswered = new Set<AnyReply>()
  private readonly fibers = new Set<Fiber.RuntimeFiber<unknown>>()
  private scope: Scope.CloseableScope | undefined
  private handle: Handle | undefined
  private draining = false
  private stopping: Fiber.RuntimeFiber<void> | undefined
  private lastActive: number

  constructor(id: string, host: Host) {
    this.id = id
    this.host = host
    this.lastActive = host.now()
  }

  /** How long it has had nothing to do. */
  idleMs(): number {
    return this.fibers.size > 0 || this.unanswered.size > 0 ? -1 : this.host.now() - this.lastActive
  }

  /** Gives the wait for its end if it is stopping, since its successor must not start before then. */
  whenGone(): Effect.Effect<unknown> | undefined {
    return this.stopping && Fiber.await(this.stopping)
  }

  ask(message: ActorMessage): Effect.Effect<unknown, unknown> {
    const reply = Deferred.unsafeMake<unknown, unknown>(FiberId.none)
    this.unanswered.add(reply)
    this.inbox.push([message, reply])
    if (!this.draining) {
      this.draining = true
      this.supervise(this.drain())
    }
    return Effect.ensuring(
      Deferred.await(reply),
      Effect.sync(() => this.unanswered.delete(reply)),
    )
  }

  stop(error: ActorError): Fiber.RuntimeFiber<void> {
    return (this.stopping ??= this.host.fork(
      Effect.gen(this, function* () {
        yield* Effect.yieldNow()
        yield* Fiber.interruptAll([...this.fibers])
        if (this.scope) yield* Effect.ignoreLogged(Effect.exit(Scope.close(this.scope, Exit.void)))
        this.host.forget(this.id)
        for (const reply of this.unanswered) Deferred.unsafeDone(reply, Exit.fail(error))
      }),
    ))
  }

  private supervise(effect: Effect.Effect<unknown>): Fiber.RuntimeFiber<unknown> {
    const fiber = this.host.fork(effect)
    this.fibers.add(fiber)
    fiber.addObserver((exit) => {
      this.fibers.delete(fiber)
      this.lastActive = this.host.now()
      if (Exit.isSuccess(exit) || Cause.isInterruptedOnly(exit.cause)) return
      this.stop(new ActorError({ reason: "crashed", message: `${this.id} crashed: ${Cause.pretty(exit.cause)}` }))
    })
    return fiber
  }

  private drain(): Effect.Effect<void> {
    return Effect.flatMap(this.scope ? Effect.succeed(this.scope) : Scope.make(), (scope) =>
      Scope.extend(
        Effect.gen(() => this.handleAll()),
        (this.scope = scope),
      ),
    )
  }

  private *handleAll() {
    const self: Self = {
      id: this.id,
      isStopping: () => this.stopping !== undefined,
      fork: (child) => Effect.sync(() => this.supervise(child)),
    }
    const handle = (this.handle ??= yield* this.host.activate(self))
    for (let next = this.inbox.shift(); next && !this.stopping; next = this.inbox.shift()) {
      const [message, reply] = next
      yield* Effect.catchAll(handle(message, reply), (error) => Deferred.fail(reply, error))
    }
    this.draining = false
  }
}
