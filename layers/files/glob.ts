import * as Either from "effect/Either"
import picomatch from "picomatch"
import type { FileError } from "../../services/Workspace.ts"
import { invalid } from "./failures.ts"

export interface Glob {
  /** Takes a path relative to where the search starts. */
  readonly matches: (path: string) => boolean
  /** A glob that the name of every match fits, plain enough for ripgrep to read the same way. */
  readonly name?: string | undefined
}

const maxChars = 1000
/** Matching time grows as a power of this. */
const maxStars = 5
const plainName = /^([\w*.-]|\{[\w*.-]+(,[\w*.-]+)+\})+$/

const isTooWild = (glob: string) =>
  glob.length > maxChars ||
  glob.split("**").length > maxStars + 1 ||
  glob.split(/[/,]/).some((part) => part.split(/\*+/).length > maxStars + 1)

export const compileGlob = (glob: string | undefined, caseSensitive: boolean): Either.Either<Glob, FileError> => {
  if (glob === undefined || glob === "") return Either.right({ matches: () => true })
  if (isTooWild(glob)) return Either.left(invalid(`A glob takes ${maxChars} characters, and ${maxStars} * in a name.`))
  const isNegated = glob.startsWith("!")
  const body = isNegated ? glob.slice(1) : glob
  // These are syntax to picomatch, but to people they are parts of names such as `app/(shop)`.
  const escaped = body.replace(/\\.|[()|"]/g, (found) => (found.length > 1 ? found : `\\${found}`))
  const whole = body.includes("/") ? escaped.replace(/\/$/, "/**") : `**/${escaped}`
  const name = body.slice(body.lastIndexOf("/") + 1)
  return Either.try({
    try: () => {
      const options = { dot: true, noextglob: true, strictBrackets: true, posix: true, debug: true }
      const pattern = picomatch.makeRe(whole, { ...options, flags: caseSensitive ? "s" : "si" })
      const isPlain = caseSensitive && !isNegated && plainName.test(name) && !name.includes("**")
      return { matches: (path: string) => pattern.test(path) !== isNegated, name: isPlain ? name : undefined }
    },
    catch: () => invalid(`${glob} is not a valid glob. Close each [ and {, or put \\ before it.`),
  })
}
