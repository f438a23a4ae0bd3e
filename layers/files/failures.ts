import { codeOf, messageOf } from "../../services/causes.ts"
import { FileError, type FileKind } from "../../services/Workspace.ts"

export const invalid = (message: string): FileError => new FileError({ reason: "invalid", message })

export const missing = (path: string): FileError =>
  new FileError({ reason: "missing", message: `${path} does not exist. Check the spelling, or search for it by name.` })

const kindNames = { file: "a file", folder: "a folder", special: "a pipe, socket or device" }

export const wrongKind = (path: string, found: FileKind, wanted: FileKind): FileError =>
  new FileError({ reason: "wrong_kind", message: `${path} is ${kindNames[found]}, not ${kindNames[wanted]}.` })

export const belowFile = (path: string): FileError =>
  new FileError({ reason: "wrong_kind", message: `Part of ${path} is a file, not a folder.` })

export const tooLarge = (path: string, maxBytes: number): FileError =>
  new FileError({ reason: "too_large", message: `${path} is over the limit of ${maxBytes} bytes for this operation.` })

export const changed = (path: string): FileError =>
  new FileError({ reason: "changed", message: `${path} has changed since it was read. Read it again first.` })

/** Says what a failed system call means for the path as the caller spelled it. */
export const explain = (path: string, error: unknown): FileError => {
  if (error instanceof FileError) return error
  const code = codeOf(error)
  if (code === "ENOENT") return missing(path)
  if (code === "ENOTDIR") return belowFile(path)
  // Node's message goes on to name the call and its path, which may be that of a temporary file.
  const cause = messageOf(error).replace(/, \w+( '.*)?$/s, "")
  return new FileError({ reason: "io", message: `${path}: ${cause}.` })
}
