import type { SessionLog } from "../../services/Journal.ts"
import type { Receipt, ReceiptFacts } from "../../services/Receipt.ts"
import type { ToolResult } from "../../services/ToolSpec.ts"

const textOf = ({ output, error }: ToolResult) => {
  if (error === undefined) return output === "" ? "(no output)" : output
  return output === "" ? `Error: ${error}` : `${output}\nError: ${error}`
}

/** Journals a call's result with its receipt. Both are added in one tick, so they commit together. */
export const record = (log: SessionLog, facts: ReceiptFacts, result: ToolResult): Receipt => {
  const text = textOf(result)
  const { callId, tool: name } = facts
  log.append({
    type: "result",
    message: { role: "tool", callId, name, text, failed: !result.success, images: result.content },
  })
  return log.sign(facts, text)
}

export const failure = (error: string): ToolResult => ({ success: false, output: "", error })

export const outcomeUnknown = failure(
  "Interrupted, outcome unknown: the call had started, and may or may not have had its effect. Check before you repeat it.",
)
export const neverFinished = failure("Interrupted before it had any effect. Call it again if it is still needed.")
