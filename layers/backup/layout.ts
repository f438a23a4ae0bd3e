import { readdirSync } from "node:fs"
import { join } from "node:path"

/** The names at the top of a home that backups treat apart. */
export const names = {
  backups: "backups",
  config: "config.toml",
  damaged: "damaged",
  paused: "paused.json",
  resumed: "resumed",
  restore: "restore.json",
  staging: "restoring",
} as const

export const keyFolders: ReadonlyArray<string> = ["keys", "secrets"]

const ofThisMachine = new Set<string>([
  names.backups,
  names.damaged,
  names.paused,
  names.resumed,
  names.restore,
  names.staging,
  "locks",
  "daemon",
])

/** Whether a name at the top of a home is copied by a backup and replaced by a restore. */
export const isState = (name: string): boolean =>
  !ofThisMachine.has(name.toLowerCase()) &&
  !keyFolders.includes(name.toLowerCase()) &&
  !/(\.lock|\.db-(wal|shm|journal))$/.test(name)

export const stateIn = (home: string): ReadonlyArray<string> => readdirSync(home).filter(isState).toSorted()

export const backupsIn = (home: string): string => join(home, names.backups)
