import Sqlite from "better-sqlite3"
import * as Effect from "effect/Effect"
import * as ManagedRuntime from "effect/ManagedRuntime"
import * as fs from "node:fs"
import { join } from "node:path"
import { expect, it, onTestFinished } from "vitest"
import { isPaused } from "../../layers/backup/paused.ts"
import { Agent, builtins, Chela } from "../../src/index.ts"
import { cli } from "../support/cli.ts"
import { folder } from "../support/folders.ts"

type Cli = ReturnType<typeof cli>
const env = { CHELA_BACKUP_PASSPHRASE: "correct horse" }
const backUp = async ({ run }: Cli): Promise<{ name: string; path: string }> => (await run("backup", "--json")).json()
const keysIn = async ({ run }: Cli): Promise<Array<string>> =>
  (await run("memory", "export")).json().map(({ key }: { key: string }) => key)
const everyByteIn = (root: string) =>
  fs
    .readdirSync(root, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => fs.readFileSync(join(entry.parentPath, entry.name), "latin1"))
    .join()
const running = (home: string) => {
  const runtime = ManagedRuntime.make(Chela.runtime({ home, tools: [builtins.memory_store] }))
  onTestFinished(() => runtime.dispose())
  return runtime
}

it("restores whole on another machine what was backed up under write load", { timeout: 120_000 }, async () => {
  const [source, target] = [cli({ env, config: "# mine\n[memory]\nauto_recall = 1\n" }), cli({ env })]
  const runtime = running(source.home)
  const load = { written: 0, isOn: true }
  const write = Effect.suspend(() =>
    Agent.callTool("memory_store", { key: `k${load.written}`, content: "lorem ipsum ".repeat(3000) }),
  ).pipe(Effect.tap(() => load.written++))
  await runtime.runPromise(Effect.repeat(write, { until: () => load.written >= 150 }))
  const writing = runtime.runPromise(Effect.repeat(write, { while: () => load.isOn }))
  const acknowledged = load.written
  const { path } = await backUp(source)
  load.isOn = false
  await writing

  expect((await target.run("backup", "restore", path, "--yes")).code).toBe(0)
  const keys = await keysIn(target)
  expect(keys).toEqual(keys.map((_, i) => `k${i}`))
  expect(keys.length).toBeGreaterThan(acknowledged)
  expect(keys.length).toBeLessThan(load.written)
  expect(await target.run("audit", "verify")).toMatchObject({ code: 0 })
  expect(fs.readFileSync(join(target.home, "config.toml"), "utf8")).toContain("# mine")
  const database = new Sqlite(join(target.home, "chela.db"))
  database.exec("INSERT INTO memories_terms (memories_terms, rank) VALUES ('integrity-check', 1)")
  expect(database.pragma("integrity_check", { simple: true })).toBe("ok")
  database.close()

  expect(isPaused(target.home)).toBe(true)
  await target.run("backup", "resume")
  expect(isPaused(target.home)).toBe(false)
})

it("carries keys, and secrets written in the config, only under the passphrase", async () => {
  const token = `ghp_${"a1B2".repeat(9)}`
  const config = `# old token: ${token}\n`
  const source = cli({ config })
  await source.run("secrets", "set", "BOT", "a stored secret")
  await source.run("memory", "store", "k", "v")
  const keys = ["secrets.key", "receipts.pem"].map((name) => fs.readFileSync(join(source.home, "keys", name), "utf8"))
  const plain = await backUp(source)
  const sealed = await backUp(cli({ env: { ...env, CHELA_HOME: source.home } }))
  for (const secret of [token, ...keys])
    expect(everyByteIn(plain.path) + everyByteIn(sealed.path)).not.toContain(secret)

  await source.run("backup", "restore", plain.name, "--yes")
  expect(fs.readFileSync(join(source.home, "config.toml"), "utf8")).toBe(config)

  const [none, wrong, right] = [cli(), cli({ env: { CHELA_BACKUP_PASSPHRASE: "no" } }), cli({ env })]
  expect((await none.run("backup", "restore", sealed.path, "--yes")).stderr).toContain("--without-keys")
  expect((await wrong.run("backup", "restore", sealed.path, "--yes")).stderr).toContain("not the passphrase")
  await right.run("backup", "restore", sealed.path, "--yes")
  expect(fs.readFileSync(join(right.home, "config.toml"), "utf8")).toBe(config)
  expect(fs.readFileSync(join(right.home, "keys/secrets.key"), "utf8")).toBe(keys[0])
  expect((await right.run("secrets", "list")).stdout).toBe("BOT\n")
})

it("saves what it replaces, so that a restore can be undone, and keeps links as links", async () => {
  const chela = cli()
  const outside = join(folder({ private: "not for backups" }), "private")
  fs.mkdirSync(join(chela.home, "skills/empty"), { recursive: true })
  fs.symlinkSync(outside, join(chela.home, "skills/link"))
  fs.writeFileSync(join(chela.home, "skills/run.sh"), "", { mode: 0o755 })
  await chela.run("memory", "store", "first", "v")
  const { name, path } = await backUp(chela)
  expect(everyByteIn(path)).not.toContain("not for backups")
  await chela.run("memory", "store", "second", "v")

  expect((await chela.run("backup", "restore", name)).code).toBe(1)
  const { saved } = (await chela.run("backup", "restore", name, "--yes", "--json")).json()
  expect(await keysIn(chela)).toEqual(["first"])
  expect(fs.readdirSync(join(chela.home, "skills"))).toEqual(["empty", "link", "run.sh"])
  expect(fs.readlinkSync(join(chela.home, "skills/link"))).toBe(outside)
  expect(fs.statSync(join(chela.home, "skills/run.sh")).mode & 0o100).toBe(0o100)
  await chela.run("backup", "restore", saved, "--yes")
  expect(await keysIn(chela)).toEqual(["first", "second"])
  expect((await chela.run("audit", "verify")).code).toBe(0)
})

it("refuses a changed backup, a path out of the home, and a home in use", async () => {
  const chela = cli({ config: "# one\n" })
  await chela.run("memory", "store", "k", "v")
  const [changed, escaping, sound] = [await backUp(chela), await backUp(chela), await backUp(chela)]
  const restore = async ({ name }: { name: string }) => (await chela.run("backup", "restore", name, "--yes")).stderr
  fs.writeFileSync(join(changed.path, "home/config.toml"), "# two\n")
  const manifest = join(escaping.path, "manifest.json")
  fs.writeFileSync(manifest, fs.readFileSync(manifest, "utf8").replace('"folders": [', '"folders": ["../out",'))
  expect(await restore(changed)).toContain("config.toml has changed")
  expect(await restore(escaping)).toContain("is damaged")
  await running(chela.home).runPromise(Effect.void)
  expect(await restore(sound)).toContain("is in use")
  expect(isPaused(chela.home)).toBe(false)
})

it("restores over a damaged database, and keeps its bytes", async () => {
  const chela = cli()
  await chela.run("memory", "store", "k", "v")
  const { name } = await backUp(chela)
  fs.writeFileSync(join(chela.home, "chela.db"), "garbage ".repeat(100))
  expect((await chela.run("backup")).code).toBe(1)
  const { saved } = (await chela.run("backup", "restore", name, "--yes", "--json")).json()
  expect(await keysIn(chela)).toEqual(["k"])
  expect(everyByteIn(join(chela.home, "backups", saved))).toContain("garbage")
})

it("finishes at the next start a restore that was cut off while swapping", async () => {
  const chela = cli({ config: "# already swapped\n" })
  await chela.run("memory", "store", "first", "v")
  const { name, path } = await backUp(chela)
  await chela.run("memory", "store", "second", "v")
  fs.cpSync(join(path, "home/chela.db"), join(chela.home, "restoring/chela.db"))
  const intent = { step: "swapping", name, staged: ["config.toml", "chela.db"], gone: [] }
  fs.writeFileSync(join(chela.home, "restore.json"), JSON.stringify(intent))
  expect(await keysIn(chela)).toEqual(["first"])
  expect(fs.existsSync(join(chela.home, "config.toml"))).toBe(true)
})

it("restores through the tool only when approved, at the next start, and keeps backups from other tools", async () => {
  const chela = cli({ config: "[backup]\nmax_keep = 2\n" })
  await chela.run("memory", "store", "first", "v")
  for (let i = 0; i < 3; i++) await chela.call("backup", { command: "create" })
  const { data: backups } = await chela.call("backup", { command: "list" })
  expect(backups).toHaveLength(2)
  const read = await chela.call(
    "file_read",
    { path: join(chela.home, "backups", backups[0].name, "manifest.json") },
    "--yes",
  )
  expect(read.error).toContain("protected")

  await chela.run("memory", "store", "second", "v")
  const restore = { command: "restore", backup_name: backups[0].name, confirm: true }
  expect((await chela.call("backup", restore)).success).toBe(false)
  expect(await keysIn(chela)).toEqual(["first", "second"])
  expect((await chela.call("backup", restore, "--yes")).success).toBe(true)
  expect(await keysIn(chela)).toEqual(["first"])
  expect(isPaused(chela.home)).toBe(true)
})

it("reports storage and old data, and deletes nothing", async () => {
  const chela = cli({ config: "[data_retention]\nenabled = true\n" })
  await chela.run("memory", "store", "k", "v")
  fs.cpSync(folder({ old: "12345", new: "1" }), join(chela.home, "sessions/s"), { recursive: true })
  fs.utimesSync(join(chela.home, "sessions/s/old"), 1000, 1000)
  const manage = (input: object) => chela.call("data_management", input)
  expect((await manage({ command: "purge" })).data.older).toEqual({ conversations: 0, files: { files: 1, bytes: 5 } })
  expect((await manage({ command: "purge", dry_run: false })).success).toBe(false)
  expect((await manage({ command: "stats" })).data).toMatchObject({
    disk: { sessions: { files: 2, bytes: 6 } },
    rows: { memories: 1 },
  })
})
