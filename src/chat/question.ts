import type { ApprovalRequest } from "../../services/Approvals.ts"
import { inputText } from "./wording.ts"

/** A request as plain text: why it asks, and all of the call's input that this does not already quote. */
export const questionText = ({ reason, input }: Pick<ApprovalRequest, "reason" | "input">): string => {
  const isQuoted = (value: unknown) =>
    typeof value === "string" && `${reason}\n`.includes(`: ${value.replaceAll("\n", "\n  ")}\n`)
  const rest = Object.entries(input ?? {}).filter(([, value]) => !isQuoted(value))
  const fields = inputText(Object.fromEntries(rest))
  return fields === "" ? reason : `${reason}\n  ${fields.replaceAll("\n", "\n  ")}`
}
