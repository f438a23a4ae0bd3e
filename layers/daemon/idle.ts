import { isPaused } from "../backup/paused.ts"
import { isDaemonRunning } from "./address.ts"

/** Why what is left for the daemon will not be done as things stand, if so. */
export const whyIdle = (home: string | undefined): ReadonlyArray<string> => {
  if (home === undefined) return []
  if (isPaused(home)) return ['The home was restored, so nothing runs until "chela backup resume".']
  return isDaemonRunning(home) ? [] : ['No daemon is running, so nothing runs until "chela daemon start".']
}
