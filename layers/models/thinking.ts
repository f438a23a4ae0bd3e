import type { ModelDelta } from "../../services/Models.ts"
import { Failure } from "./failure.ts"

/**
 * Ends a reply that thinks on and on, by throwing into the stream's reader. It needs no timer, since the idle watchdog
 * ends one that goes quiet. Another attempt would cost as much again, so it counts as a rejection.
 */
export const limitThinking = (onDelta: (delta: ModelDelta) => void, seconds: number) => {
  let since: number | undefined
  return (delta: ModelDelta): void => {
    if (delta.type !== "thinking") since = undefined
    else if (performance.now() - (since ??= performance.now()) > seconds * 1000) {
      const detail = `it did nothing but think for ${seconds} s (models.thinking_secs)`
      throw new Failure({ reason: "rejected", detail, timeout: "thinking" })
    }
    onDelta(delta)
  }
}
