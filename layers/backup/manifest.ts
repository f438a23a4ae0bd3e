import * as Either from "effect/Either"
import * as Schema from "effect/Schema"
import { existsSync, lstatSync, readdirSync, readFileSync } from "node:fs"
import { basename, join, posix } from "node:path"
import type { BackupSummary } from "../../services/HomeData.ts"
import { databaseFile } from "../stores/sqlite.ts"
import { problem } from "./attempt.ts"
import { checkDatabase } from "./database.ts"
import { digestOf } from "./files.ts"
import { backupsIn, isState } from "./layout.ts"

export const manifestFile = "manifest.json"
export const sealedFile = "keys.sealed"
export const copiesIn = (backup: string): string => join(backup, "home")

export const staysInside = (path: string): boolean =>
  path.split("/").every((part) => !["", ".", ".."].includes(part) && basename(part) === part)

const Path = Schema.String.pipe(Schema.filter((path) => staysInside(path) && isState(path.split("/")[0] ?? "")))
const digest = { sha256: Schema.String, bytes: Schema.Number }

const Manifest = Schema.Struct({
  format: Schema.Literal(1),
  createdAt: Schema.Number,
  folders: Schema.Array(Path),
  files: Schema.Array(Schema.Struct({ path: Path, executable: Schema.Boolean, ...digest })),
  links: Schema.Array(Schema.Struct({ path: Path, target: Schema.String })),
  /** The config held a secret, so the plain copy has a mask in its place. */
  configIsMasked: Schema.Boolean,
  sealed: Schema.optional(Schema.Struct(digest)),
})
export type Manifest = typeof Manifest.Type

const readManifest = (backup: string): Manifest => {
  const path = join(backup, manifestFile)
  if (!existsSync(path)) throw problem(`There is no backup at ${backup}.`)
  return Either.getOrThrowWith(Schema.decodeEither(Schema.parseJson(Manifest))(readFileSync(path, "utf8")), () =>
    problem(`${path} is damaged, or was written by a later version of Chela.`),
  )
}

export const summaryOf = (backup: string, { createdAt, files, sealed }: Manifest): BackupSummary => ({
  name: basename(backup),
  createdAt,
  files: files.length,
  bytes: files.reduce((sum, { bytes }) => sum + bytes, 0),
  hasKeys: sealed !== undefined,
})

export const backupNames = (home: string): ReadonlyArray<string> =>
  existsSync(backupsIn(home)) ? readdirSync(backupsIn(home)).filter((name) => !name.startsWith(".")) : []

/** The latest first. One whose manifest cannot be read is left out, and so is never pruned. */
export const listBackups = (home: string): ReadonlyArray<BackupSummary> =>
  backupNames(home)
    .map((name) => join(backupsIn(home), name))
    .flatMap((backup) => Either.getOrUndefined(Either.try(() => summaryOf(backup, readManifest(backup)))) ?? [])
    .toSorted((a, b) => b.createdAt - a.createdAt)

/** Throws with all that is wrong. */
export const verified = async (backup: string): Promise<Manifest> => {
  const manifest = readManifest(backup)
  const faults: Array<string> = []
  const check = async (label: string, path: string, sha256: string) => {
    if (!lstatSync(path, { throwIfNoEntry: false })?.isFile()) faults.push(`${label} is missing`)
    else if ((await digestOf(path)).sha256 !== sha256) faults.push(`${label} has changed`)
  }
  for (const { path, sha256 } of manifest.files) await check(path, join(copiesIn(backup), path), sha256)
  if (manifest.sealed) await check(sealedFile, join(backup, sealedFile), manifest.sealed.sha256)
  // So that nothing can be written through a link.
  const folders = new Set(manifest.folders)
  for (const { path } of manifest.links) if (!folders.has(posix.dirname(path))) faults.push(`${path} is in no folder`)
  if (faults.length > 0) throw problem(`The backup ${basename(backup)} is damaged: ${faults.slice(0, 20).join("; ")}.`)
  if (manifest.files.some(({ path }) => path === databaseFile)) checkDatabase(join(copiesIn(backup), databaseFile))
  return manifest
}
