import { existsSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { isLocked } from "../fileLock.ts"

/** What a running daemon tells the other processes of its home. */
export interface Address {
  readonly url: string
  readonly pid: number
  readonly version: string
  /** The variables that the config names as keys of providers. */
  readonly keyNames: ReadonlyArray<string>
  /** A digest of each environment variable that bears on models. */
  readonly environment: Readonly<Record<string, string>>
}

export const daemonFiles = (home: string) => {
  const folder = join(home, "daemon")
  return {
    folder,
    lock: join(folder, "lock"),
    address: join(folder, "address.json"),
    log: join(folder, "log"),
    token: join(home, "keys", "gateway.token"),
  }
}

/** True from the daemon's start to its exit, also while it does not listen. */
export const isDaemonRunning = (home: string): boolean => {
  const { lock } = daemonFiles(home)
  return existsSync(lock) && isLocked(lock)
}

/** A killed daemon leaves its address behind, and whoever has that port now must not be sent the token. */
export const findDaemon = (home: string): (Address & { readonly token: string }) | undefined => {
  const files = daemonFiles(home)
  if (!existsSync(files.address) || !isDaemonRunning(home)) return undefined
  try {
    const address: Address = JSON.parse(readFileSync(files.address, "utf8"))
    return { ...address, token: readFileSync(files.token, "utf8").trim() }
  } catch {
    return undefined
  }
}
