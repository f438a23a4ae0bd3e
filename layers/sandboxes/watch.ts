import { readFileSync, readlinkSync, renameSync, symlinkSync, writeFileSync } from "node:fs"
import { entryAt } from "../peek.ts"

type State = { readonly link: string } | { readonly bytes: string } | "absent" | "other"

const stateOf = (path: string): State => {
  const entry = entryAt(path)
  if (entry === undefined) return "absent"
  try {
    if (entry.isSymbolicLink()) return { link: readlinkSync(path) }
    return entry.isFile() ? { bytes: readFileSync(path, "latin1") } : "other"
  } catch {
    return "other"
  }
}

const undo = (path: string, before: State) => {
  const aside = `${path}.refused-${Date.now()}`
  try {
    renameSync(path, aside)
    if (typeof before === "object" && "link" in before) symlinkSync(before.link, path)
    else if (typeof before === "object") writeFileSync(path, before.bytes, { encoding: "latin1", flag: "wx" })
    return `${path} is protected. What was written there has been moved to ${aside}.`
  } catch (error) {
    return `${path} is protected, and a change to it could not be undone: ${String(error)}. Tell the user.`
  }
}

/** For paths that no mount can guard. Gives the function that undoes any change but a removal, and says what it did. */
export const watch = (paths: ReadonlyArray<string>): (() => ReadonlyArray<string>) => {
  const states = [...new Set(paths)].map((path) => ({ path, before: stateOf(path) }))
  return () =>
    states.flatMap(({ path, before }) => {
      const after = stateOf(path)
      return after === "absent" || JSON.stringify(after) === JSON.stringify(before) ? [] : undo(path, before)
    })
}
