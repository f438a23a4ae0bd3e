import * as Effect from "effect/Effect"
import { StartFailed } from "../../services/Process.ts"
import { Sandbox, type SandboxStatus } from "../../services/Sandbox.ts"
import { mock } from "./mock.ts"

/** Reports the given status and confines nothing. Its `calls` hold the profiles that were asked for. */
export const mockSandbox = (status: SandboxStatus = { state: "confined", backend: "bubblewrap" }) =>
  mock(Sandbox, {
    status: () => Effect.succeed(status),
    confine: ({ argv, env, hostEnv }) =>
      status.state === "missing"
        ? new StartFailed({ message: `The configured sandbox is missing: ${status.reason}.` })
        : Effect.succeed({ argv, env: { ...hostEnv, ...env } }),
    opening: (_, effect) => effect,
  })
