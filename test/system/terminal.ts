import { execFileSync } from "node:child_process"
import { join } from "node:path"
import { expect, onTestFinished } from "vitest"
import { type cli, cliPath } from "../support/cli.ts"
import { eventually } from "../support/daemon.ts"
import { folder } from "../support/folders.ts"

interface Window {
  readonly args?: ReadonlyArray<string>
  readonly columns?: number
  readonly rows?: number
  readonly cwd?: string
  readonly env?: Readonly<Record<string, string>>
}

/** `chela chat` in a tmux server of its own. */
export const chatIn = async (
  chela: ReturnType<typeof cli>,
  { args = [], columns = 100, rows = 40, cwd, env }: Window = {},
) => {
  const socket = join(folder(), "tmux")
  const variables = { PATH: process.env["PATH"], HOME: folder(), CHELA_HOME: chela.home, LANG: "C.UTF-8", ...env }
  const tmux = (words: ReadonlyArray<string>, input = "") =>
    execFileSync("tmux", ["-u", "-S", socket, "-f", "/dev/null", ...words], {
      env: variables,
      input,
      encoding: "utf8",
      maxBuffer: 2 ** 26,
    })
  const script = '"$@"; echo "exit code $?"; read line'
  const size = ["-x", String(columns), "-y", String(rows)]
  tmux([
    "new-session",
    "-d",
    ...size,
    "-c",
    cwd ?? chela.workspace,
    "sh",
    "-c",
    script,
    "sh",
    process.execPath,
    cliPath,
    "chat",
    ...args,
  ])
  onTestFinished(() => void tmux(["kill-server"]))

  const text = (...flags: Array<string>) => tmux(["capture-pane", "-p", "-S", "-", ...flags])
  const shows = (wanted: string | RegExp) => eventually(() => expect(text()).toMatch(wanted))
  const hides = (gone: string | RegExp) => eventually(() => expect(text()).not.toMatch(gone))
  const press = (...keys: Array<string>) => void tmux(["send-keys", ...keys])
  const type = (typed: string) => press("-l", "--", typed)
  const send = (line: string) => (type(line), press("Enter"))
  const paste = (pasted: string) => (tmux(["load-buffer", "-"], pasted), void tmux(["paste-buffer", "-p"]))
  /** A question takes no key until there has been time to read it. */
  const answer = async (label: string) => {
    await shows(`] ${label}`)
    await new Promise((resolve) => setTimeout(resolve, 500))
    press(new RegExp(`\\[(\\d)\\] ${label}`).exec(text())?.[1] ?? "")
  }
  await shows(/context \d/)
  return { tmux, text, shows, hides, press, type, send, paste, answer }
}
