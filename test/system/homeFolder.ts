import { mkdirSync, mkdtempSync, realpathSync, rmSync } from "node:fs"
import { homedir } from "node:os"
import { join } from "node:path"
import { onTestFinished } from "vitest"

/** A folder to stand for a user's home. It lies outside the temporary folders, which every command may write. */
export const homeFolder = (): string => {
  mkdirSync(join(homedir(), ".cache"), { recursive: true })
  const home = realpathSync(mkdtempSync(join(homedir(), ".cache/chela-test-")))
  onTestFinished(() => rmSync(home, { recursive: true, force: true }))
  return home
}
