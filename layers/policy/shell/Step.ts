import type { Arg } from "./words.ts"

export type Folders = ReadonlyArray<string>

/** One program that a command line may start. */
export interface Step {
  readonly argv: ReadonlyArray<Arg>
  /** How many of the last arguments come from a wildcard or follow one. The shell may give fewer, in another order. */
  readonly loose: number
  /** As `NAME=value`. */
  readonly env: ReadonlyArray<Arg>
  /** Every folder that it might run in. */
  readonly cwds: Folders
  /** The steps whose output it gets, by a pipe or a substitution. */
  readonly fedBy: ReadonlyArray<Step>
}
