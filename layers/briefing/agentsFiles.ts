import * as Effect from "effect/Effect"
import { isUtf8 } from "node:buffer"
import { existsSync, readFileSync, statSync } from "node:fs"
import { dirname, join } from "node:path"
import type { BriefingSource } from "../../services/Briefing.ts"
import { currentCaller } from "../../services/Caller.ts"
import { Policy } from "../../services/Policy.ts"
import { Redactor } from "../../services/Redactor.ts"
import { decode, formatOf } from "../files/format.ts"
import { isWithin, realPath } from "../paths.ts"
import { isClosed, movedTo } from "../policy/places.ts"

const maxBytes = 256 * 1024

/** From the root of the repository down to the workspace, so that the nearest file has the last word. */
const foldersTo = (workspace: string): ReadonlyArray<string> => {
  const folders: Array<string> = []
  for (let folder = workspace; folder !== folders[0]; folder = dirname(folder)) {
    folders.unshift(folder)
    if (existsSync(join(folder, ".git"))) return folders
  }
  return [workspace]
}

const describe = (path: string, real: string) => {
  const stats = statSync(real)
  if (!stats.isFile()) return ""
  if (stats.size > maxBytes) return `${path} is over ${maxBytes / 1024} KiB and was not loaded. Tell the user.`
  const bytes = readFileSync(real)
  const format = formatOf(bytes)
  if (format.kind !== "text") return `${path} is not UTF-8 text and was not loaded. Tell the user.`
  const text = decode(bytes, format).replaceAll(/\r\n?/g, "\n").trim()
  const isGarbled = format.encoding === "utf-8" && !isUtf8(bytes)
  const caveat = isGarbled ? ", which is not UTF-8, so that some letters are lost (tell the user)" : ""
  return `Project instructions from ${path}${caveat}:\n\n${text}`
}

/** Briefs the model with the `AGENTS.md` files that apply to the workspace. */
export const agentsFiles: Effect.Effect<BriefingSource, never, Policy | Redactor> = Effect.gen(function* () {
  const policy = yield* Policy
  const { redact } = yield* Redactor

  const read = Effect.fnUntraced(
    function* (path: string, repository: string | undefined) {
      const real = realPath(path)
      const guarded = yield* policy.protectedPaths()
      // A link must not bring in a file that the model could not otherwise see.
      const inRepository = real && repository && isWithin(repository, real) && !isClosed(guarded, real)
      const readable = inRepository ? real : yield* policy.enforcePath({ path, access: "read" })
      return redact(yield* Effect.try(() => describe(path, readable)))
    },
    Effect.orElseSucceed(() => ""),
  )

  const standing = Effect.flatMap(currentCaller, (caller) => {
    if (caller.workspace === undefined) return Effect.succeed("")
    const folders = foldersTo(movedTo(caller) ?? caller.workspace)
    const repository = caller.audience === "personal" ? realPath(folders[0] ?? caller.workspace) : undefined
    const paths = folders.map((folder) => join(folder, "AGENTS.md")).filter((path) => existsSync(path))
    return Effect.map(
      Effect.forEach(paths, (path) => read(path, repository)),
      (texts) => texts.filter(Boolean).join("\n\n"),
    )
  })
  return { standing }
})
