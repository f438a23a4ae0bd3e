import type * as Effect from "effect/Effect"
import type { Generation } from "../../../services/config/Section.ts"
import type { Services } from "../../app.ts"

export interface Finding {
  readonly status: "ok" | "warn" | "fail"
  /** What is so and, unless all is well, what to do. */
  readonly message: string
  /** What `--fix` runs. It must be safe without a question. */
  readonly fix?: Effect.Effect<unknown, unknown> | undefined
}

export interface Setting {
  readonly home: string
  readonly generation: Generation
  /** Whether the check may send a request that costs money. */
  readonly online: boolean
}

/** It runs as a Personal caller. A failure counts as a finding. */
export type Check = (setting: Setting) => Effect.Effect<ReadonlyArray<Finding>, unknown, Services>

export const ok = (message: string): Finding => ({ status: "ok", message })
export const warn = (message: string, fix?: Finding["fix"]): Finding => ({ status: "warn", message, fix })
export const fail = (message: string): Finding => ({ status: "fail", message })

export const orOk = (findings: ReadonlyArray<Finding>, message: string): ReadonlyArray<Finding> =>
  findings.length > 0 ? findings : [ok(message)]
