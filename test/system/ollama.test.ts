import { execFileSync, spawn } from "node:child_process"
import { writeFileSync } from "node:fs"
import { join } from "node:path"
import { expect, it, onTestFinished, vi } from "vitest"
import { cli } from "../support/cli.ts"
import { folder } from "../support/folders.ts"

/** The scripted model's own template, in Ollama's language. */
const template = `{{ if .Tools }}<|im_start|>system
{{ range .Tools }}{{ .Function }}{{ end }}<|im_end|>
{{ end }}{{ range .Messages }}<|im_start|>{{ .Role }}
{{ .Content }}{{ if .ToolCalls }}<tool_call>
{{ range .ToolCalls }}{"name": "{{ .Function.Name }}", "arguments": {{ .Function.Arguments }}}{{ end }}
</tool_call>{{ end }}{{ if eq .Role "tool" }}<|answer|>{{ end }}<|im_end|>
{{ end }}<|im_start|>assistant
`

const ollama = async () => {
  const root = folder()
  const env = { PATH: process.env["PATH"], HOME: root, OLLAMA_HOST: "127.0.0.1:0", OLLAMA_NO_CLOUD: "1" }
  const server = spawn("ollama", ["serve"], { env, stdio: ["ignore", "ignore", "pipe"] })
  onTestFinished(() => void server.kill())
  let log = ""
  server.stderr.on("data", (chunk) => (log += chunk))
  const host = await vi.waitUntil(() => /Listening on (\S+)/.exec(log)?.[1], 50_000)
  execFileSync(process.execPath, ["scripts/tiny-model.mjs", join(root, "tiny.gguf"), "file_read", '{"path":"a b.txt"}'])
  const create = (name: string, window: number) => {
    writeFileSync(
      join(root, "Modelfile"),
      `FROM ./tiny.gguf\nPARAMETER num_ctx ${window}\nTEMPLATE """${template}"""\n`,
    )
    execFileSync("ollama", ["create", name], { cwd: root, env: { ...env, OLLAMA_HOST: host }, stdio: "pipe" })
  }
  return { create, config: `[models.providers.ollama]\nbase_url = "http://${host}/v1"\n` }
}

it("completes a tool call on Ollama, learns its window, and explains its refusals", { timeout: 180_000 }, async () => {
  const { create, config } = await ollama()
  create("tiny", 32_768)
  create("narrow", 512)
  const thinking = '[models.settings."ollama/tiny"]\nthinking = "high"'
  const { run } = cli({ files: { "a b.txt": "alpha" }, config: config + thinking })
  const result = await run("run", "Read it", "--json", "--model", "ollama/tiny")
  expect(result.json()).toMatchObject({
    text: "All done.",
    toolCalls: [{ name: "file_read", input: { path: "a b.txt" }, success: true }],
  })
  expect((await run("run", "Read it", "--model", "ollama/narrow")).stderr).toContain("512")
  expect((await run("run", "Read it", "--model", "ollama/absent")).stderr).toContain("not found")
})
