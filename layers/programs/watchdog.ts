import { spawn } from "node:child_process"
import type { Writable } from "node:stream"
import { systemPath } from "./system.ts"

/** Each line lists the live groups. The input ends when this process does, however it does. */
const script = `while read -r line; do groups=$line; done
[ -n "$groups" ] && kill -s TERM -- $groups && sleep 1 && kill -s KILL -- $groups`

const groups = new Set<number>()
let watchdog: Writable | undefined

const startWatchdog = () => {
  const child = spawn("/bin/sh", ["-c", script], {
    cwd: "/",
    env: { PATH: systemPath },
    detached: true,
    stdio: ["pipe", "ignore", "ignore"],
  })
  const forget = () => (watchdog = undefined)
  child.on("error", forget).on("exit", forget).unref()
  return child.stdin.on("error", () => {})
}

const report = () => (watchdog ??= startWatchdog()).write(`${[...groups].map((id) => -id).join(" ")}\n`)

/** Has a process group ended if this process dies first, even by SIGKILL. Gives the function that calls that off. */
export const endWithUs = (group: number): (() => void) => {
  groups.add(group)
  report()
  return () => {
    groups.delete(group)
    report()
  }
}
