// The real daemon of a scratch home, and what it holds. Linux only.
import { execFileSync } from "node:child_process"
import { readdirSync, readFileSync } from "node:fs"
import { chela } from "./home.mjs"

export function startDaemon({ env, workspace }) {
  const run = (...args) =>
    execFileSync(process.execPath, [chela, ...args], { env, cwd: workspace, encoding: "utf8" }).trim()
  run("daemon", "start", "--port", "0")
  const { url, pid } = JSON.parse(run("daemon", "status", "--json"))
  const headers = { authorization: `Bearer ${run("daemon", "token")}`, "content-type": "application/json" }

  const request = async (path, init) => {
    const response = await fetch(url + path, { headers, ...init })
    if (!response.ok) throw new Error(`${path}: ${response.status} ${await response.text()}`)
    return response
  }
  const post = (path, body, signal) => request(path, { method: "POST", body: JSON.stringify(body), signal })
  const held = () => ({
    mb: Math.round(/VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))[1] / 1024),
    descriptors: readdirSync(`/proc/${pid}/fd`).length,
  })
  return { pid, run, request, post, held, stop: () => run("daemon", "stop") }
}
