import * as Effect from "effect/Effect"
import * as Random from "effect/Random"
import { execFile } from "node:child_process"
import { existsSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { setTimeout as sleep } from "node:timers/promises"
import { promisify } from "node:util"
import { expect, it } from "vitest"
import { cli, cliPath } from "../support/cli.ts"
import { modelServer, type Seen } from "../support/modelServer.ts"

const kills = Number(process.env["CHELA_CRASHES"] ?? 20)
const killsForEachSession = 10

const work = [
  (mark: string) => ({ name: "shell", input: { command: `echo ${mark} >> ledger; echo ran ${mark}` } }),
  (mark: string) => ({ name: "file_write", input: { path: `${mark}.txt`, content: mark } }),
  (mark: string) => ({ name: "memory_store", input: { key: mark, content: "Kept." } }),
  () => ({ name: "glob_search", input: { pattern: "ledger" } }),
]

it(`loses nothing acknowledged and repeats no effect over ${kills} kills`, { timeout: kills * 20_000 }, async () => {
  const random = Random.make(Number(process.env["CHELA_SEED"] ?? 1))
  const below = (limit: number) => Effect.runSync(random.nextIntBetween(0, limit))
  const { start, run, call, workspace } = cli()
  /** What each session's model was last sent, all of which was on record first. */
  const acknowledged = new Map<string, Pick<Seen, "prompts" | "results">>()
  const lost: Array<string> = []
  const waiting = new Map<string, () => void>()
  let marks = 0

  const model = await modelServer(({ prompts, results }) => {
    const session = prompts[0]!.split(" ")[0]!
    const before = acknowledged.get(session)
    const keeps = (now: ReadonlyArray<string>, was: ReadonlyArray<string> = []) =>
      was.every((each, i) => now[i]?.startsWith(each))
    if (!keeps(results, before?.results) || !keeps(prompts, before?.prompts)) lost.push(session)
    acknowledged.set(session, { prompts, results })
    waiting.get(session)?.()
    if (prompts.join().includes(`${session} finish`)) return "Done."
    return { calls: Array.from({ length: 1 + below(3) }, () => work[below(work.length)]!(`m${++marks}`)) }
  })

  const crashAgainAndAgain = async (lane: string) => {
    for (let kill = 0; kill < kills / 2; kill++) {
      const session = `${lane}${Math.floor(kill / killsForEachSession)}`
      const asked = new Promise<void>((resolve) => waiting.set(session, resolve))
      const { child, done } = start(["run", `${session} work`, "--session", session, "--yes", ...model.flags()])
      // One kill in five may land during start-up or recovery.
      if (below(5) > 0) await Promise.race([asked, done])
      await sleep(below(400))
      child.kill("SIGKILL")
      expect(await done).toMatchObject({ code: null })
    }
  }
  await Promise.all(["a", "b"].map(crashAgainAndAgain))

  for (const session of acknowledged.keys()) {
    expect(await run("run", `${session} finish`, "--session", session, ...model.flags())).toMatchObject({
      stdout: "Done.\n",
    })
  }
  expect(lost).toEqual([])
  const said = [...acknowledged.values()].flatMap(({ results }) => results).join("\n")
  const marksAfter = (words: string) =>
    [...said.matchAll(new RegExp(`^${words} (m\\d+)`, "gm"))].map(([, mark]) => mark!)
  const ledger = readFileSync(join(workspace, "ledger"), "utf8").trim().split("\n")
  expect(new Set(ledger).size).toBe(ledger.length)
  expect(ledger).toEqual(expect.arrayContaining(marksAfter("ran")))
  expect(marksAfter("Created").filter((mark) => !existsSync(join(workspace, `${mark}.txt`)))).toEqual([])
  const ids = marksAfter("Stored memory:").slice(-1000)
  expect((await call("memory_get", { ids })).data).toHaveLength(ids.length)
  expect(said).toContain("outcome unknown")
  expect(await run("audit", "verify")).toMatchObject({ code: 0 })
})

/** Runs a script in which `chela` is the built command, under mounts of its own. */
const mounted = async ({ env, workspace }: ReturnType<typeof cli>, mounts: ReadonlyArray<string>, script: string) => {
  const chela = `chela() { '${process.execPath}' '${cliPath}' "$@" 2>&1; echo "exit $?"; }`
  const args = ["--dev-bind", "/", "/", ...mounts, "sh", "-c", `${chela}\n${script}`]
  return (await promisify(execFile)("bwrap", args, { env, cwd: workspace })).stdout
}

const storing = (key: string) => `chela tools call memory_store --input '{"key":"${key}","content":"Kept."}'`

it("says that the disk is full, and has lost nothing once there is room", async () => {
  const setup = cli()
  const fill = `cat /dev/zero > "$CHELA_HOME/filler" 2>/dev/null`
  const script = [
    storing("before"),
    fill,
    storing("during"),
    `rm "$CHELA_HOME/filler"`,
    "chela memory list",
    "chela audit verify",
  ]
  const [stored, refused, listed, verified] = (
    await mounted(setup, ["--size", "4000000", "--tmpfs", setup.home], script.join("\n"))
  ).split(/(?<=exit \d+\n)/)
  expect(stored).toContain("exit 0")
  expect(refused).toMatch(/disk space[^]*exit 1/)
  expect([listed?.includes("before"), listed?.includes("during")]).toEqual([true, false])
  expect(verified).toContain("exit 0")
})

it("says that the home is read-only", async () => {
  const setup = cli()
  await setup.call("memory_store", { key: "before", content: "Kept." })
  expect(await mounted(setup, ["--ro-bind", setup.home, setup.home], storing("during"))).toMatch(/writable[^]*exit 1/)
  expect((await setup.call("memory_recall", {})).data).toHaveLength(1)
})
