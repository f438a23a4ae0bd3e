// Looks at the disk that never throw, for paths that anyone may have tampered with.
import { lstatSync, readdirSync, readFileSync, type Stats } from "node:fs"
import { join } from "node:path"

export const entryAt = (path: string): Stats | undefined => {
  try {
    return lstatSync(path, { throwIfNoEntry: false })
  } catch {
    return undefined
  }
}

/** With links, which may lead to folders. */
export const foldersIn = (folder: string): ReadonlyArray<string> => {
  try {
    const entries = readdirSync(folder, { withFileTypes: true })
    return entries.flatMap((entry) => (entry.isDirectory() || entry.isSymbolicLink() ? join(folder, entry.name) : []))
  } catch {
    return []
  }
}

/** Empty for anything but a readable, plain file: opening a pipe would never return. */
export const textAt = (path: string): string => {
  try {
    return lstatSync(path).isFile() ? readFileSync(path, "utf8") : ""
  } catch {
    return ""
  }
}
