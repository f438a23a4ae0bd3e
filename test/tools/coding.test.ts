import * as Layer from "effect/Layer"
import { expect, it } from "vitest"
import { builtins } from "../../src/index.ts"
import { mockExec, mockSandbox, mockSecrets, mockTerminals } from "../../src/testing.ts"
import { caller } from "./support.ts"

const secrets = mockSecrets({ WANTED: "the-key", UNWANTED: "another" }).layer
const prompt = "Fix it"
const report = JSON.stringify({ subtype: "success", is_error: false, session_id: "s", result: "Done." })

it.each([
  ["claude_code", report, "claude --print --output-format=json --allowedTools=Read,Edit,Bash,Write"],
  ["codex_cli", "Done.", "codex exec --color=never --skip-git-repo-check --sandbox=danger-full-access"],
  ["gemini_cli", "Done.", "gemini --approval-mode=yolo --skip-trust"],
  ["opencode_cli", "Done.", "opencode run --auto"],
] as const)(
  "%s runs confined with the key that the config names, and fails as its program does",
  async (name, answer, line) => {
    const runs = [answer, { stderr: "Not signed in", exitCode: 3 }]
    const exec = mockExec(() => runs.shift())
    const sandbox = mockSandbox()
    const config = { [name]: { env_passthrough: ["WANTED"] } }
    const ask = caller(Layer.mergeAll(exec.layer, sandbox.layer, secrets), { config })(builtins[name])
    expect(await ask({ prompt })).toMatch(/^Done\./)
    expect(exec.calls[0]?.args).toEqual([
      expect.objectContaining({ argv: line.split(" "), stdin: prompt, env: { WANTED: "the-key" } }),
    ])
    expect(sandbox.calls.map(({ method }) => method)).toContain("opening")
    expect(await ask({ prompt })).toBe("! Exit code 3.")
  },
)

it("claude_code_runner opens a terminal with the task and the key, and says when it cannot", async () => {
  const config = { claude_code_runner: { env_passthrough: ["WANTED"], session_ttl: 60 } }
  const start = (terminals: ReturnType<typeof mockTerminals>) =>
    caller(Layer.merge(terminals.layer, secrets), { config })(builtins.claude_code_runner)({ prompt })
  const terminals = mockTerminals(["claude"])
  expect(await start(terminals)).toMatch(/ended in 60 s.*tmux -S '\/terminals\/1' attach$/)
  expect(terminals.calls[0]?.args).toEqual([
    expect.objectContaining({ argv: ["claude", "--", "Task: Fix it"], env: { WANTED: "the-key" }, lifetimeSecs: 60 }),
  ])
  expect(await start(mockTerminals([]))).toBe("! claude is not installed, or not on the PATH.")
})
