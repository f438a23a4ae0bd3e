import { join } from "node:path"
import { findLayout } from "../../git/layout.ts"
import { isWithin, withAncestors } from "../../paths.ts"
import { entryAt, foldersIn, textAt } from "../../peek.ts"
import { locate } from "../places.ts"
import type { Step } from "./Step.ts"
import { wordsOf } from "./words.ts"

/** The same step without the options before git's verb that only say where it runs or turn paging off. */
export const withPlainGit = (step: Step): Step => {
  const [name, option, folder] = step.argv
  if (name !== "git") return step
  if (option === "--no-pager" || option === "--no-optional-locks") {
    return withPlainGit({ ...step, argv: step.argv.toSpliced(1, 1) })
  }
  if (option !== "-C" || folder === undefined) return step
  const cwds = step.cwds.map((cwd) => locate(folder, cwd) ?? "/")
  return withPlainGit({ ...step, argv: step.argv.toSpliced(1, 2), cwds })
}

const reading = wordsOf(`
  status log diff show blame annotate shortlog describe rev-parse rev-list ls-files ls-tree cat-file grep merge-base
  name-rev show-ref for-each-ref count-objects check-ignore diff-tree whatchanged cherry version --version`)

const listingOption =
  /^(-[arvln]+\d*|--(all|remotes|verbose|list|show-current|no-color|(no-)?(merged|contains)|points-at|(sort|format|color)=.*))$/
const takesPattern = /^(-l|--list|--(no-)?(merged|contains)|--points-at)$/

const onlyLists = (args: ReadonlyArray<string>) =>
  args.every((arg) => (arg.startsWith("-") ? listingOption.test(arg) : args.some((each) => takesPattern.test(each))))

const readingForms = new Map(
  Object.entries({
    remote: /^(-v|--verbose|get-url \S+)?$/,
    stash: /^(list|show)( |$)/,
    worktree: /^list( |$)/,
    reflog: /^($|show( |$)|-\d|-n)/,
    submodule: /^status$/,
    config: /^(--get |get )?(user\.(name|email)|core\.\w+|init\.defaultbranch)$/i,
  }),
)

/** Git takes any unambiguous start of a long option. */
const writesOrRuns = /^(--(ou|ext|op|textc|filters|show-sig|no-ind|help)|-\w*O)|%G|%\(signature/

export const gitOnlyReads = ([verb = "", ...args]: ReadonlyArray<string>): boolean => {
  if (args.some((arg) => writesOrRuns.test(arg))) return false
  if (verb === "branch" || verb === "tag")
    return onlyLists(args) && !(verb === "tag" && args.some((arg) => /^-\w*[av]/.test(arg)))
  return reading.has(verb) || readingForms.get(verb)?.test(args.join(" ")) === true
}

const runsPrograms =
  /\[\s*(include|filter|diff|gpg|log|pretty|format|pager|hook)|fsmonitor|worktree\s*=\s*[/~]|promisor|partialclone|worktreeconfig/i

const isTame = (gitDir: string, depth = 0): boolean =>
  !runsPrograms.test(textAt(join(gitDir, "config"))) &&
  !entryAt(join(gitDir, "hooks/post-index-change")) &&
  foldersIn(depth === 0 || entryAt(join(gitDir, "HEAD")) ? join(gitDir, "modules") : gitDir).every(
    (each) => depth < 8 && isTame(each, depth + 1),
  )

/** Whether reading here runs nothing: a repository's own config can name programs for git to start. */
export const isTameRepository = (folder: string): boolean => {
  const layout = findLayout(folder)
  if (layout && !("top" in layout && layout.ownsMetadata && isTame(layout.commonDir))) return false
  // Any folder with a HEAD can be a bare repository, whose config an ordinary write could have made.
  return !withAncestors(folder).some((each) => (!layout || isWithin(layout.top, each)) && entryAt(join(each, "HEAD")))
}

const rashVerbs = wordsOf(`
  restore clean filter-branch config bisect submodule difftool mergetool hook for-each-repo send-email
  prune update-ref read-tree`)

const rashArgument = new Map(
  Object.entries({
    stash: /^(drop|clear)$/,
    reflog: /^(expire|delete|drop)$/,
    gc: /^--pr/,
    push: /^(--pru|-[a-z]*d)/,
    switch: /^-[a-z]*C/,
    branch: /^-[a-z]*[MC]/,
    worktree: /^-[a-z]*B/,
    clone: /^(-[a-z]*[uc]|--(co|te))/,
    init: /^--te/,
  }),
)

/** These discard work, or run what their arguments say. */
export const isRashGit = ([verb = "", ...args]: ReadonlyArray<string>): boolean =>
  verb.startsWith("-") ||
  rashVerbs.has(verb) ||
  args.some((arg) => rashArgument.get(verb)?.test(arg)) ||
  (verb === "checkout" && args[0] !== "-b") ||
  args.some((arg) =>
    /^(-[a-z]*[fD][a-z]*$|-[a-z]*[xO]|--(for|har|exe|upl|rece|del|mir|disc|ou|ext|op)|[+:]\S+$)/.test(arg),
  )
