import * as Either from "effect/Either"
import { existsSync, readFileSync, rmSync } from "node:fs"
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

export const pauseForDamage = (home: string, setAsideIn: string): void =>
  replaceFile(join(home, names.paused), JSON.stringify({ setAsideIn, at: Date.now() }))

/** What everyone must be told, while the home is paused because its database was set aside. */
export const damageNews = (home: string): string | undefined => {
  if (!isPaused(home)) return undefined
  // Another process may resume the home at this very moment.
  const marker = Either.try((): { readonly setAsideIn?: string } =>
    JSON.parse(readFileSync(join(home, names.paused), "utf8")),
  )
  const setAsideIn = Either.getOrUndefined(marker)?.setAsideIn
  return (
    setAsideIn &&
    `The database was damaged, and is kept in ${setAsideIn}. The one in use began empty: it has none of the earlier ` +
      "conversations, approvals, schedules, webhooks, memories or spending. Nothing runs by itself until you restore " +
      'a backup (see "chela backup list"), or accept that with "chela backup resume".'
  )
}

export const whyPaused = (home: string): string | undefined =>
  isPaused(home)
    ? (damageNews(home) ?? 'The home was restored, so nothing runs until "chela backup resume".')
    : undefined

export const resume = (home: string): void => {
  if (isPaused(home)) replaceFile(join(home, names.resumed), String(Date.now()))
  rmSync(join(home, names.paused), { force: true })
}

/** Changes each time that a pause ends, and is empty before the first. */
export const lastResumed = (home: string): string =>
  existsSync(join(home, names.resumed)) ? readFileSync(join(home, names.resumed), "utf8") : ""
