import { spawn } from "node:child_process"
import { once } from "node:events"
import { text } from "node:stream/consumers"
import { fileURLToPath } from "node:url"
import { onTestFinished } from "vitest"
import { folder } from "./folders.ts"

export const cliPath = fileURLToPath(new URL("../../dist/cli/chela.js", import.meta.url))

export interface Setup {
  readonly files?: Parameters<typeof folder>[0]
  readonly config?: string
  readonly env?: Readonly<Record<string, string>>
}

/** The built command in a fresh home and workspace, with no terminal and none of this machine's keys. */
export const cli = ({ files, config, env: extra }: Setup = {}) => {
  const home = folder(config === undefined ? {} : { "config.toml": config })
  const workspace = folder(files)
  const env = { PATH: process.env["PATH"], HOME: folder(), CHELA_HOME: home, ...extra }

  const start = (args: ReadonlyArray<string>, stdin = "") => {
    const child = spawn(process.execPath, [cliPath, ...args], { cwd: workspace, env })
    onTestFinished(() => void child.kill("SIGKILL"))
    child.stdin.on("error", () => {}).end(stdin)
    const done = Promise.all([text(child.stdout), text(child.stderr), once(child, "close")]).then(
      ([stdout, stderr]) => ({ stdout, stderr, code: child.exitCode, json: () => JSON.parse(stdout) }),
    )
    return { child, done }
  }
  const run = (...args: ReadonlyArray<string>) => start(args).done
  const call = async (tool: string, input: unknown, ...flags: ReadonlyArray<string>) =>
    (await run("tools", "call", tool, "--input", JSON.stringify(input), "--json", ...flags)).json()

  return { home, workspace, env, start, run, call }
}
