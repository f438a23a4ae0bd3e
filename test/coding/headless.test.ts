import { describe, expect, it } from "@effect/vitest"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { mkdirSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { mockAgentConfig, mockExec, mockSandbox, mockSecrets, runTool } from "../../src/testing.ts"
import codexCli from "../../src/tools/coding/codex_cli.ts"
import geminiCli from "../../src/tools/coding/gemini_cli.ts"
import { cli } from "../support/cli.ts"
import { pathWith } from "./standIn.ts"

const noting = `printf '%s\\n' "$@" > arguments; cat > input; echo "$WANTED,$UNWANTED" > environment; echo thinking >&2`
const report = (fields: object) =>
  `echo '${JSON.stringify({ type: "result", subtype: "success", is_error: false, session_id: "s-1", ...fields })}'`

const start = (tool: string, program: string, script: string, settings = "") => {
  const config = `[sandbox]\nbackend = "none"\n[${tool}]\nenabled = true\nenv_passthrough = ["WANTED"]\n${settings}`
  const chela = cli({ config, env: { PATH: pathWith(program, `${noting}\n${script}`), WANTED: "w", UNWANTED: "u" } })
  const noted = (name: string) => readFileSync(join(chela.workspace, name), "utf8")
  return { ...chela, noted, ask: (rest = {}) => chela.call(tool, { prompt: "Fix it", ...rest }, "--yes") }
}

describe.each([
  [
    "claude_code",
    "claude",
    report({ result: "Done." }),
    "--print --output-format=json --allowedTools=Read,Edit,Bash,Write",
  ],
  ["codex_cli", "codex", "echo Done.", "exec --color=never --skip-git-repo-check --sandbox=workspace-write"],
  ["gemini_cli", "gemini", "echo Done.", "--approval-mode=auto_edit"],
  ["opencode_cli", "opencode", "echo Done.", "run"],
])("%s", (tool, program, answering, flags) => {
  it("gives the task as input, in its folder, with only the variables that the config names", async () => {
    const { ask, noted, workspace } = start(tool, program, answering, 'extra_args = ["--model=m"]')
    mkdirSync(join(workspace, "part"))
    const prompt = "--help; $(touch x) 日本語\n".repeat(100)
    const { success, output } = await ask({ prompt, working_directory: "part" })
    expect([success, output.startsWith("Done.\n"), output.includes("thinking")]).toEqual([true, true, false])
    expect(noted("part/arguments").trim().replaceAll("\n", " ")).toBe(`${flags} --model=m`)
    expect([noted("part/input"), noted("part/environment")]).toEqual([prompt, "w,\n"])
  })

  it("reports a failure with the program's own words", async () => {
    for (const exitCode of [0, 1]) {
      const result = await start(tool, program, `echo not signed in >&2; exit ${exitCode}`).ask()
      expect(result).toMatchObject({ success: false, output: expect.stringContaining("not signed in") })
    }
  })

  it("is off by default, asks first, and is not for a team", async () => {
    expect((await cli().call(tool, { prompt: "Fix it" }, "--yes")).error).toContain(`${tool}.enabled`)
    const { call } = start(tool, program, answering, `[audiences.team]\nallowed_tools = ["${tool}"]`)
    expect((await call(tool, { prompt: "Fix it" })).error).toMatch(/needs approval.*own choosing.*Fix it/)
    expect((await call(tool, { prompt: "Fix it" }, "--yes", "--audience", "team")).error).toMatch(/shell/i)
  })
})

it("ends a program at its deadline, and runs none beside the Docker runtime", async () => {
  const late = await start("codex_cli", "codex", "echo so far; sleep 300", "timeout_secs = 2").ask()
  expect(late).toMatchObject({ output: expect.stringContaining("so far"), data: { timedOut: true } })
  const contained = await start("codex_cli", "codex", "", '[runtime]\nkind = "docker"').ask()
  expect(contained.error).toContain("outside the Docker runtime")
})

it.effect("lifts a program's own limits only inside the sandbox", () => {
  const exec = mockExec({
    "codex exec --color=never --skip-git-repo-check --sandbox=danger-full-access": "Done.",
    "gemini --approval-mode=yolo --skip-trust": "Done.",
  })
  return Effect.forEach([codexCli, geminiCli], (tool) => runTool(tool, { prompt: "Go" }, { approvals: "yes" })).pipe(
    Effect.provide(Layer.mergeAll(exec.layer, mockSandbox().layer, mockSecrets().layer, mockAgentConfig().layer)),
    Effect.map((results) => expect(results).toMatchObject([{ output: "Done." }, { output: "Done." }])),
  )
})

describe("claude_code", () => {
  const claude = (script: string) => start("claude_code", "claude", script)

  it("passes its options, and gives structured output with the session to resume", async () => {
    const denials = [{ tool_name: "Write" }]
    const { ask, noted } = claude(report({ structured_output: { ok: true }, permission_denials: denials }))
    const result = await ask({
      allowed_tools: ["Read", "Bash(npm test:*)"],
      system_prompt: "Be brief",
      session_id: "--bare",
      json_schema: { type: "object" },
    })
    expect(result.output).toBe('{"ok":true}\n[session_id: s-1]\n[It was not allowed to use Write.]')
    expect(noted("arguments").split("\n").slice(2, -1)).toEqual([
      "--allowedTools=Read,Bash(npm test:*)",
      "--append-system-prompt=Be brief",
      "--resume=--bare",
      '--json-schema={"type":"object"}',
    ])
  })

  it.each(["WebFetch", "Read,WebFetch", "Read(a) WebFetch(b)"])("does not let the model allow %s", async (tool) =>
    expect((await claude("").ask({ allowed_tools: [tool] })).error).toContain("is not allowed"),
  )

  it("fails on a report of failure, and on none", async () => {
    expect((await claude(report({ is_error: true, result: "Out of credit" })).ask()).error).toContain("Out of credit")
    expect((await claude("echo plain words").ask()).error).toContain("no report")
  })
})
