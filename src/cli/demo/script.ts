import type { ScriptStep } from "../../../layers/testing/Models.ts"
import type { ModelRequest } from "../../../services/Models.ts"

export const task = "The tests fail. Find the bug, fix it, and show that they pass."

const step = (text: string, name: string, input: object) => ({ text, calls: [{ name, input }] })
const runTests = { command: "node --test --test-reporter=tap cart.test.mjs" }

const lastResult = ({ messages }: ModelRequest) => messages.findLast((message) => message.role === "tool")

/** The model's part. The file to open and the last word depend on what the tools really returned. */
export const script: ReadonlyArray<ScriptStep> = [
  step("I'll run the tests first.", "shell", runTests),
  step("Ten items miss their discount. Where is that decided?", "content_search", { pattern: "BULK_QUANTITY" }),
  (request) =>
    step("I'll read that file.", "file_read", { path: /\w+\.mjs/.exec(lastResult(request)?.text ?? "")?.[0] }),
  step("The comment says ten or more, but the code says more than ten.", "file_edit", {
    path: "cart.mjs",
    old_string: "quantity > BULK_QUANTITY",
    new_string: "quantity >= BULK_QUANTITY",
  }),
  step("Now the tests again.", "shell", runTests),
  (request) =>
    lastResult(request)?.failed === false
      ? "Fixed: lineTotal compared with > where it needed >=. Both tests pass."
      : "The tests still fail.",
]
