import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as FiberRef from "effect/FiberRef"
import * as Layer from "effect/Layer"
import { dirname } from "node:path"
import { type Caller, currentCaller } from "../../services/Caller.ts"
import { runtimeConfig } from "../../services/config/runtime.ts"
import { sandboxConfig } from "../../services/config/sandbox.ts"
import { StartFailed } from "../../services/Process.ts"
import { type Launch, type OwnFiles, type Profile, Sandbox, type SandboxStatus } from "../../services/Sandbox.ts"
import { expandHome, isWithin, realPath } from "../paths.ts"
import { bubblewrap } from "./bubblewrap.ts"
import { containerFor, usesAdapter } from "./container.ts"
import { docker } from "./docker.ts"
import { startupFiles } from "./homeFiles.ts"
import { makePlan } from "./plan.ts"
import { probeOnce } from "./probe.ts"
import { ensure, packageCaches, temporaryFolders } from "./scratch.ts"
import { seatbelt } from "./seatbelt.ts"
import { watch } from "./watch.ts"

type Choice =
  | Exclude<SandboxStatus, { state: "confined" }>
  | (Extract<SandboxStatus, { state: "confined" }> & { program: string })

const resolved = (paths: ReadonlyArray<string>) => paths.flatMap((path) => realPath(expandHome(path)) ?? [])

export const layer: Layer.Layer<Sandbox> = Layer.sync(Sandbox, () => {
  const probe = probeOnce()
  const opened = FiberRef.unsafeMake<OwnFiles>({ writable: [], readOnly: [] }, { join: (parent) => parent })
  const caches = new Map<string | undefined, ReadonlyArray<string>>()
  const cachesFor = ({ hostEnv }: Launch) => {
    const found = caches.get(hostEnv["PATH"]) ?? packageCaches(hostEnv)
    caches.set(hostEnv["PATH"], found)
    return found
  }

  const choose = (caller: Caller, isShell?: boolean): Effect.Effect<Choice> => {
    const config = sandboxConfig.of(caller.generation)
    const named = usesAdapter(caller, isShell) ? "docker" : config.backend
    if (named === "none") return Effect.succeed({ state: "unconfined", reason: 'sandbox.backend is "none"' })
    // Docker is never chosen unasked, since an image lacks the user's toolchain.
    const backend = named !== "auto" ? named : process.platform === "darwin" ? "seatbelt" : "bubblewrap"
    return Effect.map(
      probe(backend, config.programs[backend]),
      Either.match({
        onRight: (program): Choice => ({ state: "confined", backend, program }),
        onLeft: (reason): Choice => ({ state: named === "auto" ? "unconfined" : "missing", reason }),
      }),
    )
  }

  const confine = Effect.fnUntraced(function* (launch: Launch, profile: Profile) {
    const caller = yield* currentCaller
    const choice = yield* choose(caller, launch.isShell)
    if (choice.state !== "confined") {
      if (choice.state === "unconfined") return { argv: launch.argv, env: { ...launch.hostEnv, ...launch.env } }
      const message = `Nothing can run, because the configured sandbox is missing: ${choice.reason}. Tell the user.`
      return yield* new StartFailed({ message })
    }
    const { backend, program } = choice
    const config = sandboxConfig.of(caller.generation)
    const own = yield* FiberRef.get(opened)
    resolved(own.readOnly.filter((path) => path.endsWith("/"))).forEach(ensure)
    const ownFolders = resolved(own.writable).flatMap(ensure)
    const scratch = [
      ...ownFolders,
      ...resolved(config.writable),
      ...temporaryFolders(),
      ...(backend === "docker" ? [] : cachesFor(launch)),
    ]
    const guarded = {
      ...profile,
      // A coding program keeps its sign-in, which lies in its own folder.
      closed: profile.closed.filter((path) => !ownFolders.includes(dirname(path))),
      readOnly: [...profile.readOnly, ...resolved([...startupFiles, ...own.readOnly])],
    }
    const plan = makePlan(guarded, profile.isBare ? [] : scratch, launch.cwd)
    const container = backend === "docker" ? containerFor(caller, launch, plan) : undefined
    const isMounted = plan.mounts.some(({ path }) => isWithin(path, launch.cwd) && container?.place(path))
    const needsMount =
      !usesAdapter(caller, launch.isShell) || runtimeConfig.of(caller.generation).docker.mount_workspace
    if (container && needsMount && !isMounted) {
      return yield* new StartFailed({ message: `${launch.cwd} is not in the container. Run in the workspace.` })
    }
    const confined = container
      ? docker(program, launch, plan, container)
      : (backend === "bubblewrap" ? bubblewrap : seatbelt)(program, launch, plan, config.network)
    const undoChanges = watch(plan.watched)
    return { ...confined, afterwards: async () => [...((await confined.afterwards?.()) ?? []), ...undoChanges()] }
  })

  return {
    status: () =>
      currentCaller.pipe(
        Effect.flatMap((caller) => choose(caller, true)),
        Effect.map((choice) =>
          choice.state === "confined" ? { state: choice.state, backend: choice.backend } : choice,
        ),
      ),
    confine,
    opening: (files, effect) => Effect.locally(effect, opened, files),
  }
})
