import * as Layer from "effect/Layer"
import { accessSync, constants, existsSync } from "node:fs"
import { createRequire } from "node:module"
import { delimiter, isAbsolute, join } from "node:path"
import { Installed } from "../services/Installed.ts"

const isExecutable = (path: string) => {
  try {
    accessSync(path, constants.X_OK)
    return true
  } catch {
    return false
  }
}

/** Relative entries of the `PATH` are passed over, since they would find a program in whatever folder is current. */
export const findProgram = (name: string, searchPath = process.env["PATH"] ?? ""): string | undefined =>
  searchPath
    .split(delimiter)
    .filter(isAbsolute)
    .map((folder) => join(folder, name))
    .find(isExecutable)

const hasPackage = (name: string) =>
  (createRequire(import.meta.url).resolve.paths(name) ?? []).some((folder) => existsSync(join(folder, name)))

export const layer: Layer.Layer<Installed> = Layer.succeed(Installed, {
  has: (prerequisite, searchPath) =>
    "package" in prerequisite
      ? hasPackage(prerequisite.package)
      : prerequisite.programs.some((name) => findProgram(name, searchPath) !== undefined),
})
