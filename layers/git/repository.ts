import * as Effect from "effect/Effect"
import { basename, dirname, isAbsolute, join, relative, sep } from "node:path"
import { currentCaller } from "../../services/Caller.ts"
import { runtimeConfig } from "../../services/config/runtime.ts"
import { type At, GitError, type GitPaths } from "../../services/Git.ts"
import { type Policy, Refused } from "../../services/Policy.ts"
import { isWithin, realPath } from "../paths.ts"
import { entryAt } from "../peek.ts"
import { isClosed } from "../policy/places.ts"
import { findLayout, type Layout } from "./layout.ts"

/** A repository, as far as the caller may use it. */
export interface Repository extends Layout {
  /** The folder that the caller named. */
  readonly folder: string
  /** The top, or only `folder` when the rest lies outside the caller's grant. */
  readonly reach: string
  readonly isGranted: (path: string) => boolean
  /** Pathspecs that keep git away from protected paths. */
  readonly exclusions: ReadonlyArray<string>
}

export const linkRefused = (link: string) =>
  new Refused({ message: `${link} is a symbolic link. Links in git's metadata are never followed.` })

/** It starts with an escape because `git add` fails on an exclusion that plainly names an ignored path. */
const excluding = (path: string) => {
  const pattern = path.replaceAll(/^.|[*?[\\]/gsu, "\\$&")
  return [`:(exclude)${pattern}`, `:(exclude)${pattern}/*`]
}

const mayWrite = Effect.flatMap(currentCaller, ({ audience, generation }) => {
  if (audience !== "personal") {
    return new Refused({ message: "Only the Personal audience may change a repository, since hooks run programs." })
  }
  return runtimeConfig.of(generation).kind === "docker"
    ? new Refused({ message: "Git runs outside the runtime's container, so it may only read. Use a shell command." })
    : Effect.void
})

export const openRepository = Effect.fnUntraced(function* (
  policy: Policy["Type"],
  { path = "." }: At,
  access: "read" | "write",
) {
  if (access === "write") yield* mayWrite
  const folder = yield* policy.enforcePath({ path, access })
  if (!entryAt(folder)?.isDirectory()) {
    return yield* new GitError({ message: `${path} is not a folder. Name files in paths.` })
  }
  const layout = findLayout(folder)
  if (layout === undefined) return yield* new GitError({ message: `${folder} is not in a git repository.` })
  if ("link" in layout) return yield* linkRefused(layout.link)

  const roots = yield* policy.roots()
  const guarded = yield* policy.protectedPaths()
  const granted = [folder, ...roots.write, ...(access === "read" ? roots.read : [])]
  const isGranted = (each: string) => !isClosed(guarded, each) && granted.some((root) => isWithin(root, each))
  const foreign = [layout.gitDir, layout.commonDir].find((each) =>
    layout.ownsMetadata ? isClosed(guarded, each) : !isGranted(each),
  )
  if (foreign) return yield* new Refused({ message: `This repository's metadata is at ${foreign}, out of reach.` })

  const { top } = layout
  const exclusions = guarded.closed.flatMap((each) => (isWithin(top, each) ? excluding(relative(top, each)) : []))
  return { ...layout, folder, reach: isGranted(top) ? top : folder, isGranted, exclusions } satisfies Repository
})

const namesIn = (paths: GitPaths, folder: string) => {
  if (typeof paths !== "string") return paths
  return entryAt(isAbsolute(paths) ? paths : join(folder, paths)) ? [paths] : paths.trim().split(/\s+/)
}

/** Git tracks a link itself, so the last name is not followed. */
const locate = (name: string, folder: string) => {
  const spelled = isAbsolute(name) ? name : folder + sep + name
  const parent = name === "" || name.includes("\0") ? undefined : realPath(dirname(spelled))
  return parent && join(parent, basename(spelled))
}

/** The pathspecs of these paths, or of all that is within reach, for a git that runs at the top. */
export const pathspecs = Effect.fnUntraced(function* (repository: Repository, paths: GitPaths | undefined) {
  const { top, folder, reach, isGranted, exclusions } = repository
  const literal = (path: string) => `:(literal)${relative(top, path) || "."}`
  if (paths === undefined) return reach === top ? exclusions : [literal(reach), ...exclusions]
  // Git takes no paths to mean all of them.
  if (paths.length === 0) return yield* new GitError({ message: "paths is empty. Name a path, or leave it out." })
  const named = yield* Effect.forEach(namesIn(paths, folder), (name) => {
    const path = locate(name, folder)
    return path && isWithin(top, path) && isGranted(path)
      ? Effect.succeed(literal(path))
      : new Refused({ message: `${JSON.stringify(name)} is protected, or not within ${reach}.` })
  })
  return [...named, ...exclusions]
})

/** A revision, and nothing that git would read as an option, as `revision:file`, or as a file outside to compare. */
export const revisionOf = (name: string): Effect.Effect<string, GitError> =>
  /^[-/]|[:\0]|(^|\/)\.\.(\/|$)/.test(name) || name === ""
    ? new GitError({ message: `${JSON.stringify(name)} is not a branch or a revision.` })
    : Effect.succeed(name)
