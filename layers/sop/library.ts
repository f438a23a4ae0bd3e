import * as Either from "effect/Either"
import { existsSync, readdirSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { messageOf } from "../../services/causes.ts"
import type { SopFiles, SopFolder, SopMode } from "../../services/Sop.ts"
import { parseToml, readToml } from "../config/toml.ts"
import { readText } from "../outside/text.ts"
import { replaceFile } from "../replaceFile.ts"
import { headerOf } from "./manifest.ts"
import { parseSteps } from "./steps.ts"

const maxBytes = 1024 * 1024

const readMarkdown = (path: string) =>
  Either.try({
    try: () => readText(path, maxBytes),
    catch: (cause) => (existsSync(path) ? `SOP.md: ${messageOf(cause)}` : "SOP.md is missing."),
  })

const folderOf = (
  folder: string,
  manifest: Either.Either<unknown, string>,
  markdown: Either.Either<string, string>,
  defaultMode: SopMode,
): SopFolder => {
  const header = Either.flatMap(
    Either.mapLeft(manifest, (fault) => [fault]),
    (values) => headerOf(values, defaultMode),
  )
  const { steps, errors, warnings } = Either.match(markdown, {
    onLeft: (fault) => ({ steps: [], errors: [fault], warnings: [] }),
    onRight: parseSteps,
  })
  return Either.isLeft(header)
    ? { folder, name: folder, sop: undefined, errors: [...header.left, ...errors], warnings }
    : { folder, name: header.right.name, sop: { ...header.right, steps }, errors, warnings }
}

/** Read afresh on each use, so an edit needs no restart. A faulty folder does not stand in the way of the others. */
export const readLibrary = (directory: string, defaultMode: SopMode): ReadonlyArray<SopFolder> =>
  (existsSync(directory) ? readdirSync(directory).toSorted() : []).flatMap((name) => {
    const [toml, markdown] = [join(directory, name, "SOP.toml"), join(directory, name, "SOP.md")]
    if (name.startsWith(".") || !(existsSync(toml) || existsSync(markdown))) return []
    const manifest = existsSync(toml)
      ? Either.mapBoth(readToml(toml), { onLeft: ({ message }) => message, onRight: ({ values }) => values })
      : Either.left("SOP.toml is missing.")
    return [folderOf(name, manifest, readMarkdown(markdown), defaultMode)]
  })

export const parseFiles = (folder: string, { toml, markdown }: SopFiles, defaultMode: SopMode): SopFolder => {
  const manifest = Either.try({ try: () => parseToml(toml), catch: (cause) => `SOP.toml: ${String(cause)}` })
  return folderOf(folder, manifest, Either.right(markdown), defaultMode)
}

export const readFiles = (path: string): SopFiles | undefined => {
  const textOf = (name: string) => (existsSync(join(path, name)) ? readFileSync(join(path, name), "utf8") : "")
  return existsSync(path) ? { toml: textOf("SOP.toml"), markdown: textOf("SOP.md") } : undefined
}

export const writeFiles = (path: string, { toml, markdown }: SopFiles): void => {
  replaceFile(join(path, "SOP.md"), markdown, 0o644)
  replaceFile(join(path, "SOP.toml"), toml, 0o644)
}
