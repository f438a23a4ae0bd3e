import { type Finished, succeeded } from "../../services/Process.ts"
import type { ToolResult } from "../../services/ToolSpec.ts"

const asLines = (text: string) => (text === "" || text.endsWith("\n") ? text : `${text}\n`)

/** The result of a tool whose whole job was to run a program. */
export const processResult = (finished: Finished): ToolResult => {
  const { stdout, stderr, exitCode, timedOut, omittedBytes } = finished
  const notes = [
    stderr && `[stderr]\n${asLines(stderr)}`,
    // Said again at the end, since the middle of a long result is not shown at first.
    omittedBytes > 0 ? `[${omittedBytes} bytes from the middle were not kept. Redirect to a file to keep all.]` : "",
  ].join("")
  const output = notes === "" ? stdout : asLines(stdout) + notes
  const data = { exitCode, timedOut, omittedBytes }
  if (succeeded(finished)) return { success: true, output: output || "[No output]", data }
  const error = timedOut
    ? "Timed out, and was ended with all that it started. Allow it more time, or run less at once."
    : `Exit code ${exitCode}.`
  return { success: false, output, error, data }
}
