import { planText } from "../../services/Plan.ts"
import type { AgentEvent } from "../../services/Turn.ts"
import { note, oneLine, write } from "./output.ts"

const width = () => Math.max(40, (process.stderr.columns ?? 120) - 4)

/**
 * Shows a turn as it happens. The model's words are streamed only when `streamText` is set, since what is said
 * between calls, or by an attempt that is then retried, is no part of the result.
 */
export const showProgress = (streamText: boolean): ((event: AgentEvent) => void) => {
  let midLine = false
  const endLine = () => {
    if (midLine) write("\n")
    midLine = false
  }
  return (event) => {
    if (event.type === "thinking" || event.type === "started") return
    if (event.type === "text") {
      if (streamText) write(event.text)
      if (streamText && event.text !== "") midLine = !event.text.endsWith("\n")
      return
    }
    endLine()
    if (event.type === "retry" || event.type === "notice") note(event.text, "yellow")
    if (event.type === "plan") note(planText(event.items), "green")
    if (event.type === "tool_call")
      note(`> ${oneLine(`${event.name} ${JSON.stringify(event.input)}`, width())}`, "cyan")
    if (event.type === "tool_result") {
      const { success, output, error } = event.result
      note(`  ${oneLine(error ?? output, width())}`, success ? "dim" : "red")
    }
  }
}
