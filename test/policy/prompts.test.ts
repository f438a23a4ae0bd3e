import * as Effect from "effect/Effect"
import { expect, it } from "vitest"
import { questionText } from "../../src/chat/question.ts"
import { builtins } from "../../src/index.ts"
import { acts, project } from "./project.ts"

const lastLine = ({ reason }: { reason: string }) => reason.split("\n").at(-1)

it("says what remembering allows, which is more than the call", async () => {
  const { command, judge, outside } = project({ approvals: "ask" })
  const posting = judge({ consent: "Send a POST request" }, {}, builtins.http_request.spec)
  const decisions = await Promise.all([command("npm test > out.txt"), command(`cat ${outside}/notes/a.txt`), posting])
  expect(decisions.map(lastLine)).toEqual([
    "If remembered, this allows: npm test *; redirecting output to any file in the workspace",
    `If remembered, this allows: reading ${outside}/notes and all in it`,
    "If remembered, this allows: any call of http_request",
  ])
  expect((await command("rm $a")).reason).not.toContain("If remembered")
})

it("names a missing grant once", async () => {
  const { command } = project({ approvals: "ask" })
  const grantsIn = async (line: string) => (await command(line)).reason.split("\n").filter((each) => each.endsWith("*"))
  expect(await grantsIn("npm test")).toEqual(["If remembered, this allows: npm test *"])
  expect(await grantsIn("npm test; rm $a")).toEqual(["Not yet granted: npm test *"])
})

it("lets no remembered call of a tool cover one that cannot be undone", async () => {
  const { judge } = project()
  const { spec } = builtins.git_forge
  const comment = () => judge({ consent: "It comments." }, {}, spec)
  const merge = { consent: "It merges.", traits: { ...acts, destructive: true } }
  const first = await comment()
  if (first.verdict === "ask") await Effect.runPromise(first.remember("anywhere"))
  const decisions = [first, await comment(), await judge(merge, {}, spec)]
  expect(decisions.map(({ verdict }) => verdict)).toEqual(["ask", "allow", "ask"])
  const byOperator = project({ grants: [{ kind: "tool", subject: "git_forge" }] })
  expect((await byOperator.judge(merge, {}, spec)).verdict).toBe("allow")
})

it("says that a new working directory stays open", async () => {
  const { judge, outside } = project()
  const { spec } = builtins.set_working_directory
  const { reason } = await judge({ paths: [{ path: outside, access: "write", lasts: true }] }, {}, spec)
  expect(reason).toContain(`For the rest of this conversation, all in ${outside} may be read and written`)
})

it("shows where a command runs, each field once, and no line of the model's as its own", async () => {
  const input = { command: "rm a\nIt runs: ls", cwd: "src", background: true }
  const { reason } = await project().judge({ commands: [input] })
  const lines = questionText({ reason, input }).split("\n")
  expect(lines.slice(0, 2)).toEqual(["It runs in src: rm a", "  It runs: ls"])
  expect(lines.slice(-2)).toEqual(["  cwd: src", "  background: true"])
  expect(questionText({ reason: "It cannot be undone.", input: { namespace: "work" } })).toBe(
    "It cannot be undone.\n  namespace: work",
  )
})
