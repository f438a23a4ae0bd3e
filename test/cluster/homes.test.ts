import { copyFileSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { expect, it } from "vitest"
import { calling } from "../support/agent.ts"
import { cli } from "../support/cli.ts"
import { modelServer } from "../support/modelServer.ts"
import { clusterConfig } from "./support/nodes.ts"
import { schemaUrl, sql } from "./support/schema.ts"

const failing = (text: string) => ({ code: 1, stderr: expect.stringContaining(text) })

it("moves a home into PostgreSQL, where it goes on as it was", { timeout: 180_000 }, async () => {
  const { run, call, home } = cli()
  const model = await modelServer([calling("file_write", { path: "a.txt", content: "x" }), "First.", "Second."])
  await run("run", "Write it", "--session", "s", "--yes", ...model.flags())
  await call("memory_store", { key: "pet", content: "The axolotl is called Nul\0l" })
  await run("cron", "add", "Go", "--every", "6h", "--name", "digest")
  const views = [
    ["sessions", "show", "s"],
    ["cron", "list"],
    ["memory", "search", "axolotl"],
  ]
  const look = () => Promise.all(views.map(async (args) => (await run(...args, "--json")).json()))
  const before = await look()
  expect(JSON.stringify(before)).toMatch(/First.*digest.*axolotl/)

  const url = await schemaUrl()
  writeFileSync(join(home, "config.toml"), clusterConfig(url))
  expect(await run("sessions", "list")).toMatchObject(failing("chela cluster import"))
  expect((await run("cluster", "import", "--json")).json().rows).toMatchObject({ memories: 1, schedules: 1 })
  expect(await look()).toEqual(before)
  const counted = await sql(url, "INSERT INTO memories_planes (name, used) VALUES ('next', 0) RETURNING id")
  expect(counted).toEqual([{ id: "2" }])
  expect((await run("run", "Again", "--session", "s", ...model.flags())).stdout).toContain("Second.")
  expect(model.requests[2]?.prompts.join()).toMatch(/Write it.*Again/s)
  expect((await run("audit", "verify", "--json")).json()).toMatchObject({ ok: true })
  expect(await run("backup", "create")).toMatchObject(failing("pg_dump"))

  copyFileSync(join(home, "chela.db.imported"), join(home, "chela.db"))
  expect(await run("cluster", "import")).toMatchObject(failing("in use already"))
})

it("refuses a home with another key, a node with no address, and a database that is not there", async () => {
  const config = `[cluster]\ndatabase_url = "${await schemaUrl()}"\n`
  const first = cli({ config })
  expect(await first.run("sessions", "list")).toMatchObject({ code: 0 })
  expect(await cli({ config }).run("sessions", "list")).toMatchObject(failing("receipts.pem"))
  expect(await first.run("daemon", "run", "--port", "0")).toMatchObject(failing("cluster.host"))

  const url = new URL(await schemaUrl())
  Object.assign(url, { password: "hunter2hunter2", pathname: "absent" })
  const missing = await cli({ config: '[cluster]\ndatabase_url = "${URL}"', env: { URL: url.href } }).run(
    "cron",
    "list",
  )
  expect(missing).toMatchObject(failing('"absent" does not exist'))
  expect(missing.stderr).not.toContain("hunter2")
})
