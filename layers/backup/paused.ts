import { existsSync, rmSync } from "node:fs"
import { join } from "node:path"
import { replaceFile } from "../replaceFile.ts"
import { names } from "./layout.ts"

/**
 * Whatever acts by itself, such as a schedule or a channel, must not start while this holds:
 * the home that the backup came from may still be running, and would do the same things.
 */
export const isPaused = (home: string): boolean => existsSync(join(home, names.paused))

export const pause = (home: string, restoredFrom: string): void =>
  replaceFile(join(home, names.paused), JSON.stringify({ restoredFrom, at: Date.now() }))

export const resume = (home: string): void => rmSync(join(home, names.paused), { force: true })
