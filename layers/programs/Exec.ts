import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { Exec, type Program } from "../../services/Exec.ts"
import { Policy } from "../../services/Policy.ts"
import { makeLauncher, toEnd } from "./launcher.ts"

export const layer = Layer.effect(
  Exec,
  Effect.gen(function* () {
    const policy = yield* Policy
    const launch = yield* makeLauncher
    const start = ({ argv, cwd = ".", stdin, env, timeoutMs, maxOutputBytes, onOutput }: Program) =>
      Effect.flatMap(policy.enforcePath({ path: cwd, access: "read" }), (real) =>
        launch({ argv, cwd: real, stdin, env, timeoutMs, maxOutputBytes, onOutput }),
      )
    return { start, run: toEnd(start) }
  }),
)
