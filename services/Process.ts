import * as Data from "effect/Data"
import type * as Effect from "effect/Effect"

/** The program never ran. One that ran and failed is a `Finished` with its exit code. */
export class StartFailed extends Data.TaggedError("StartFailed")<{ readonly message: string }> {}

export interface ProcessOptions {
  /** Default: the working directory. */
  readonly cwd?: string | undefined
  /** Without it, the program reads an empty input. */
  readonly stdin?: string | undefined
  /** Added to the scrubbed environment. */
  readonly env?: Readonly<Record<string, string>> | undefined
  /** `run` defaults to `shell.timeout_secs`, and `start` to no deadline. */
  readonly timeoutMs?: number | undefined
  /** Per stream. Default: `shell.max_output_bytes`. */
  readonly maxOutputBytes?: number | undefined
  /** Gets all output as it arrives, also what is not kept. */
  readonly onOutput?: ((text: string, stream: "stdout" | "stderr") => void) | undefined
}

/** A stream past its limit is its head, a line that says how much is missing, and its tail. */
export interface ProcessOutput {
  readonly stdout: string
  readonly stderr: string
  readonly omittedBytes: number
}

export interface Finished extends ProcessOutput {
  /** As a shell reports it: 128 plus the number of a signal that ended the program. */
  readonly exitCode: number
  readonly timedOut: boolean
  /** What the sandbox undid afterwards, if anything. It is also at the end of `stderr`. */
  readonly notices?: ReadonlyArray<string>
}

/** A program that ends, with all that it started, when its scope closes. */
export interface Running {
  readonly output: Effect.Effect<ProcessOutput>
  readonly finished: Effect.Effect<Finished>
  readonly stop: Effect.Effect<Finished>
}

export const succeeded = ({ exitCode, timedOut }: Finished): boolean => exitCode === 0 && !timedOut
