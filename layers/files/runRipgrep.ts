import * as Effect from "effect/Effect"
import { spawn } from "node:child_process"
import { once } from "node:events"
import { FileError } from "../../services/Workspace.ts"
import { invalid } from "./failures.ts"

const maxRecordChars = 64 * 1024 * 1024
const maxComplaintChars = 64 * 1024
/** How ripgrep starts a complaint about one path, after which it goes on with the rest. */
const aboutPath = /^rg: (\.[/\\]|(?=\/))/

export interface Run {
  readonly folder: string
  readonly args: ReadonlyArray<string>
  readonly separator: string
  /** Says whether to go on. */
  readonly onRecord: (record: string) => boolean
}

const run = async ({ folder, args, separator, onRecord }: Run, signal: AbortSignal) => {
  const { rgPath } = await import("@vscode/ripgrep")
  const child = spawn(rgPath, args, { cwd: folder, signal, stdio: ["ignore", "pipe", "pipe"] })
  let complaints = ""
  let partial = ""
  let stopped = false
  child.stderr.setEncoding("utf8").on("data", (text: string) => {
    if (complaints.length < maxComplaintChars) complaints += text
  })
  child.stdout.setEncoding("utf8").on("data", (text: string) => {
    if (stopped) return
    const records = text.split(separator)
    records[0] = partial + records[0]
    partial = records.pop() ?? ""
    stopped = !records.every(onRecord) || partial.length > maxRecordChars
    if (stopped) child.kill()
  })
  await once(child, "close")
  if (!stopped && partial !== "") onRecord(partial)
  return { complaints: complaints.trim(), stopped, overflowed: partial.length > maxRecordChars, code: child.exitCode }
}

/** Gives the paths that could not be searched. Any other trouble is a failure, never an empty result. */
export const runRipgrep = (request: Run): Effect.Effect<ReadonlyArray<string>, FileError> =>
  Effect.tryPromise({
    try: (signal) => run(request, signal),
    catch: (error) => new FileError({ reason: "io", message: `The search could not run: ${String(error)}` }),
  }).pipe(
    Effect.flatMap(({ complaints, stopped, overflowed, code }) => {
      if (overflowed) return invalid("A match is too long to handle. Narrow the search, or ask only for counts.")
      if (stopped || code === 0 || code === 1 || (code === 2 && aboutPath.test(complaints))) {
        return Effect.succeed(complaints.split("\n").flatMap((line) => line.replace(aboutPath, "") || []))
      }
      return invalid(`The search failed: ${complaints.replace(/^rg: |^~+$/gm, "") || "ripgrep was killed."}`)
    }),
  )
