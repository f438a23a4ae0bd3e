import { expect, vi } from "vitest"
import { findDaemon } from "../../layers/daemon/address.ts"
import type { cli } from "./cli.ts"

export const eventually = <A>(check: () => A | Promise<A>): Promise<A> =>
  vi.waitFor(check, { timeout: 15_000, interval: 50 })

/** The real daemon of a `cli()`'s home, on a free port, for as long as the test lasts. */
export const daemonOf = async (chela: ReturnType<typeof cli>) => {
  const { child, done } = chela.start(["daemon", "run", "--port", "0"])
  const { url, token } = await eventually(() => {
    const found = findDaemon(chela.home)
    expect(found?.pid).toBe(child.pid)
    return { url: found?.url ?? "", token: found?.token ?? "" }
  })
  const send = (method: string, path: string, body?: object, signal?: AbortSignal) =>
    fetch(url + path, {
      method,
      headers: { authorization: `Bearer ${token}`, "content-type": "application/json" },
      ...(body && { body: JSON.stringify(body) }),
      ...(signal && { signal }),
    })
  const json = async (response: Promise<Response>) => JSON.parse((await (await response).text()) || "null")
  const get = (path: string) => json(send("GET", path))
  const post = (path: string, body?: object) => json(send("POST", path, body))
  const signal = (name: NodeJS.Signals) => (child.kill(name), done)
  const firstParked = () =>
    eventually(async () => {
      const calls = await get("/api/approvals")
      expect(calls).toHaveLength(1)
      return calls[0]
    })
  return { url, token, send, get, post, signal, firstParked }
}

/** Makes a `modelServer` the home's main model. */
export const modelConfig = (baseUrl: string): string =>
  `[models]\nmain = "mock/scripted"\n[models.providers.mock]\nbase_url = "${baseUrl}"\n`
