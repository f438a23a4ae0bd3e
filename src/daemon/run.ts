import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Scope from "effect/Scope"
import { Cluster } from "../../layers/cluster/Cluster.ts"
import { claimHome, gatewayToken, publishAddress } from "../../layers/daemon/claim.ts"
import { modelEnvironment } from "../../layers/daemon/environment.ts"
import { version } from "../../layers/version.ts"
import { daemonConfig } from "../../services/config/daemon.ts"
import { modelsConfig } from "../../services/config/models.ts"
import { ConfigGeneration } from "../../services/ConfigGeneration.ts"
import { Redactor } from "../../services/Redactor.ts"
import { host } from "../cli/host.ts"
import { listen } from "../gateway/server.ts"
import { observed, type Observer, watchTurns } from "./activity.ts"
import { Daemon } from "./Daemon.ts"
import { checkAtStart } from "./database.ts"
import { count } from "./metrics.ts"
import { residents } from "./residents.ts"
import { supervise } from "./supervise.ts"

/** The first signal begins the drain, where it would interrupt any other command. A second does not wait. */
const stopOnSignals = ({ stop, isStopping }: Daemon["Type"]) => {
  for (const signal of ["SIGTERM", "SIGINT", "SIGHUP"]) {
    process.removeAllListeners(signal).on(signal, () => (isStopping() ? process.exit(1) : stop()))
  }
}

const serve = Effect.fnUntraced(function* (home: string, port: number | undefined, observers: Set<Observer>) {
  const config = yield* ConfigGeneration
  const token = yield* gatewayToken(home)
  ;(yield* Redactor).hide(token)
  const cluster = Option.getOrUndefined(yield* Effect.serviceOption(Cluster))
  const ofNode = cluster ? yield* (yield* Effect.promise(() => import("./cluster.ts"))).joinAsNode(cluster) : []
  const turns = yield* watchTurns
  observers.add(turns.observe).add(count)

  const stopping = yield* Effect.makeLatch()
  let isStopping = false
  let awaited = 0
  const daemon = Daemon.of({
    home,
    token,
    startedAt: Date.now(),
    health: new Map(),
    observers,
    stopping,
    isStopping: () => isStopping,
    stop: () => {
      isStopping = true
      stopping.unsafeOpen()
    },
    scope: yield* Effect.scopeWith((scope) => Scope.fork(scope, scope.strategy)),
    drainFor: (work) =>
      Effect.acquireUseRelease(
        Effect.sync(() => awaited++),
        () => work,
        () => Effect.sync(() => awaited--),
      ),
  })
  stopOnSignals(daemon)

  const settings = daemonConfig.of(yield* config.current())
  const url = yield* Effect.provideService(listen(settings.host, port ?? settings.port), Daemon, daemon)
  yield* Effect.provideService(Effect.forEach([...residents, ...ofNode], supervise), Daemon, daemon)
  const keyNames = Object.values(modelsConfig.of(yield* config.current()).providers).flatMap(
    (each) => each.api_key_env ?? [],
  )
  yield* publishAddress(home, {
    url,
    pid: process.pid,
    version,
    keyNames,
    environment: modelEnvironment(token, keyNames),
  })
  yield* Effect.log(`Listening on ${url}`)

  yield* cluster ? Effect.race(stopping.await, cluster.lost) : stopping.await
  if (!isStopping) {
    daemon.stop()
    yield* Effect.logWarning("The other nodes took this one for dead. It drops its work, and joins them anew.")
    return "expelled"
  }
  yield* Effect.log("Stopping.")
  const drained = Effect.repeat(Effect.delay(turns.working, 50), { until: (working) => working + awaited === 0 })
  const { drain_secs } = daemonConfig.of(yield* config.current())
  yield* Effect.catchAll(Effect.timeout(drained, drain_secs * 1000), () =>
    Effect.logWarning(`Work that is still running after ${drain_secs} s is interrupted.`),
  )
  return "stopped"
}, Effect.scoped)

/** Hosts the home's actors, residents and gateway until it is told to stop. */
export const runDaemon = Effect.fnUntraced(function* (home: string, port: number | undefined) {
  yield* claimHome(home)
  yield* checkAtStart(home)
  const life = Effect.suspend(() => {
    const observers = new Set<Observer>()
    return Effect.provide(serve(home, port, observers), host(home, observed(observers), true))
  })
  yield* Effect.repeat(life, { while: (end) => end === "expelled" })
}, Effect.scoped)
