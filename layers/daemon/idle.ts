import { whyPaused } from "../backup/paused.ts"
import { isDaemonRunning } from "./address.ts"

/** Why what is left for the daemon will not be done as things stand, if so. */
export const whyIdle = (home: string | undefined): ReadonlyArray<string> => {
  if (home === undefined) return []
  const paused = whyPaused(home)
  if (paused) return [paused]
  return isDaemonRunning(home) ? [] : ['No daemon is running, so nothing runs until "chela daemon start".']
}
