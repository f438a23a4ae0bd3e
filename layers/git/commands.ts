import * as Effect from "effect/Effect"
import { dirname } from "node:path"
import { GitError } from "../../services/Git.ts"
import { type Finished, succeeded } from "../../services/Process.ts"
import { type LaunchRequest, makeLauncher, toEnd } from "../programs/launcher.ts"
import type { Repository } from "./repository.ts"

type Args = ReadonlyArray<string>
type Settings = ReadonlyArray<readonly [key: string, value: string]>
type Extras = Partial<Pick<LaunchRequest, "stdin" | "writable" | "env" | "maxOutputBytes">>

const maxListingBytes = 64 * 2 ** 20

const inert: Settings = [
  ["core.fsmonitor", ""],
  ["core.hooksPath", "/dev/null"],
  ["core.quotePath", "false"],
  ["log.showSignature", "false"],
  ["log.mailmap", "false"],
  ["status.submoduleSummary", "false"],
  ["submodule.recurse", "false"],
  ["diff.orderFile", "/dev/null"],
]

const offline = { GIT_ALLOW_PROTOCOL: "", GIT_NO_LAZY_FETCH: "1", GIT_OPTIONAL_LOCKS: "0" }

/** Git has no switch for all filters or all configured hooks, so each is turned off by its name. */
const disabling = (key: string): Settings => {
  const driver = key.slice(0, key.lastIndexOf("."))
  if (key.startsWith("hook.")) return [[`${driver}.enabled`, "false"]]
  return ["clean", "smudge", "process", "required"].map((name) => [`${driver}.${name}`, ""])
}

/** Unlike `-c`, this takes a key that holds `=`. */
const asEnvironment = (settings: Settings): Record<string, string> => ({
  GIT_CONFIG_COUNT: String(settings.length),
  ...Object.fromEntries(
    settings.flatMap(([key, value], index) => [
      [`GIT_CONFIG_KEY_${index}`, key],
      [`GIT_CONFIG_VALUE_${index}`, value],
    ]),
  ),
})

/** An older git would ignore those settings. It fails on this option instead, which came with them. */
const newEnough = "--config-env=chela.settings=GIT_CONFIG_COUNT"

const hints: ReadonlyArray<readonly [RegExp, string]> = [
  [/failed to sign|failed to write commit object/i, "To sign, run git in the shell, unconfined."],
  [/unknown option: --config-env/, "Chela needs git 2.31 or later."],
  [/promisor|lazy fetch/i, "This partial clone lacks the object, and a read never fetches. Use the shell."],
]

const report = ({ stdout, stderr }: Finished) => [stdout.trimEnd(), stderr.trimEnd()].filter(Boolean).join("\n")

const checked = (finished: Finished) => {
  if (succeeded(finished)) return Effect.succeed(finished)
  const ending = finished.timedOut ? "Git timed out." : `Git failed with exit code ${finished.exitCode}.`
  const hint = hints.find(([sign]) => sign.test(finished.stderr))?.[1]
  return new GitError({ message: [ending, report(finished), hint].filter(Boolean).join("\n") })
}

/** The two ways in which git runs. */
export const makeCommands = Effect.map(makeLauncher, (launch) => {
  const run = toEnd((request: LaunchRequest) => launch({ ...request, untampered: true }))

  /** Gives a git that runs no program of the repository's choosing, and cannot be pointed at other files. */
  const reader = Effect.fnUntraced(function* ({ top, gitDir }: Repository, { hasFilters = true } = {}) {
    const git = (settings: Settings, args: Args, extras?: Extras) =>
      run({
        argv: ["git", "--no-pager", newEnough, `--git-dir=${gitDir}`, `--work-tree=${top}`, ...args],
        cwd: top,
        env: { ...offline, ...asEnvironment(settings) },
        maxOutputBytes: maxListingBytes,
        direct: true,
        isBare: true,
        ...extras,
      }).pipe(Effect.flatMap(checked))
    const whole = ({ stdout, omittedBytes }: Finished) =>
      omittedBytes > 0
        ? new GitError({ message: `Git's answer is over ${maxListingBytes / 2 ** 20} MB. Name fewer paths.` })
        : Effect.succeed(stdout)

    const keys = hasFilters ? yield* Effect.flatMap(git(inert, ["config", "--list", "--name-only", "-z"]), whole) : ""
    const drivers = keys.split("\0").filter((key) => /^(filter|hook)\..*\./s.test(key))
    if (drivers.some((key) => key.includes("\ufffd"))) {
      return yield* new GitError({
        message: "A filter's name in git's config is not UTF-8, so it cannot be turned off.",
      })
    }
    const settings = [...inert, ...drivers.flatMap(disabling)]
    return (args: Args, extras?: Extras) => Effect.flatMap(git(settings, args, extras), whole)
  })

  /** Gives git as the user has it, with hooks and filters, once it agrees on where the repository is. */
  const writer = Effect.fnUntraced(function* ({ top, gitDir, reach }: Repository) {
    const git = (args: Args, extras: Extras & Pick<LaunchRequest, "direct" | "isBare"> = {}) =>
      run({
        ...extras,
        argv: ["git", "--no-pager", ...args],
        cwd: top,
        env: { GIT_CEILING_DIRECTORIES: dirname(top) },
        writable: [reach, ...(extras.writable ?? [])],
      }).pipe(Effect.flatMap(checked))
    const { stdout } = yield* git(["rev-parse", "--show-toplevel", "--absolute-git-dir"], {
      direct: true,
      isBare: true,
    })
    if (stdout !== `${top}\n${gitDir}\n`) {
      return yield* new GitError({ message: `The config of the repository at ${top} points to other files.` })
    }
    return (args: Args, extras?: Extras) => Effect.map(git(args, extras), report)
  })

  return { reader, writer }
})

export type Commands = Effect.Effect.Success<typeof makeCommands>
