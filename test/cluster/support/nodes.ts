import { cpSync } from "node:fs"
import { join } from "node:path"
import { expect, vi } from "vitest"
import { findDaemon } from "../../../layers/daemon/address.ts"
import { cli, type Setup } from "../../support/cli.ts"
import { freePort } from "./postgres.ts"
import { sql } from "./schema.ts"

const shares = "SELECT COUNT(DISTINCT address) AS nodes, COUNT(*) AS shards FROM cluster_locks"

export const soon = <A>(check: () => A | Promise<A>): Promise<A> =>
  vi.waitFor(check, { timeout: 60_000, interval: 200 })

export const clusterConfig = (url: string, port = 7422) =>
  `[cluster]\ndatabase_url = "${url}"\nhost = "127.0.0.1"\nport = ${port}\n`

/** A real daemon with a home of its own, which has the keys of `like`. */
const startNode = async (url: string, config: string, like: string, env: Setup["env"] = {}) => {
  const port = await freePort()
  const chela = cli({ config: config + clusterConfig(url, port), env })
  cpSync(join(like, "keys"), join(chela.home, "keys"), { recursive: true })
  const { child, done } = chela.start(["daemon", "run", "--port", String(await freePort())])
  void done.then(({ stderr }) => process.env["CHELA_TEST_LOGS"] && console.log(stderr))
  const gateway = await soon(() => findDaemon(chela.home) ?? expect.fail("The node has not started."))
  const send = (path: string, body?: object, signal?: AbortSignal) =>
    fetch(`${gateway.url}/api${path}`, {
      headers: { authorization: `Bearer ${gateway.token}`, "content-type": "application/json" },
      ...(body && { method: "POST", body: JSON.stringify(body) }),
      ...(signal && { signal }),
    })
  const json = async (path: string, body?: object) => JSON.parse((await (await send(path, body)).text()) || "null")
  return { chela, child, done, port, send, json }
}

export type Node = Awaited<ReturnType<typeof startNode>>

/** Three nodes that have shared out the shards, and a home for commands. */
export const threeNodes = async (url: string, config: string, env?: Setup["env"]) => {
  const operator = cli({ config: config + clusterConfig(url) })
  expect(await operator.run("sessions", "list")).toMatchObject({ code: 0 })
  const start = () => startNode(url, config, operator.home, env)
  const nodes = await Promise.all([start(), start(), start()])
  await soon(async () => expect(await sql(url, shares)).toEqual([{ nodes: "3", shards: "300" }]))
  return { operator, nodes, start }
}
