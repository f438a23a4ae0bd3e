import { execFileSync, spawn } from "node:child_process"
import { once } from "node:events"
import { writeFileSync } from "node:fs"
import { join } from "node:path"
import { expect, it, onTestFinished, vi } from "vitest"
import gitForge from "../../src/tools/channels/git_forge.ts"
import { folder } from "../support/folders.ts"
import { serve } from "../support/server.ts"
import { bench } from "../tools/support.ts"

/** A real Gitea on loopback, with a way to call `git_forge` as each of its people. */
const gitea = async () => {
  const root = folder()
  const { port, url, server: placeholder } = await serve(() => {})
  await once(placeholder.close(), "close")
  writeFileSync(
    join(root, "app.ini"),
    `I_AM_BEING_UNSAFE_RUNNING_AS_ROOT = true
    [server]\nHTTP_ADDR = 127.0.0.1\nHTTP_PORT = ${port}\nROOT_URL = ${url}\nDISABLE_SSH = true\nOFFLINE_MODE = true
    [database]\nDB_TYPE = sqlite3
    [security]\nINSTALL_LOCK = true
    [oauth2]\nENABLED = false
    [actions]\nENABLED = false
    [cron.update_checker]\nENABLED = false
    [log]\nLEVEL = error`,
  )
  const flags = ["--work-path", root, "--config", join(root, "app.ini")]
  const admin = (words: string) => execFileSync("gitea", [...flags, ...words.split(" ")]).toString()
  admin("migrate")
  const as = (name: string) => {
    admin(
      `admin user create --username ${name} --email ${name}@home.test --random-password --must-change-password=false`,
    )
    const [token = ""] =
      /^[\da-f]{40}$/m.exec(admin(`admin user generate-access-token --username ${name} --scopes all --raw`)) ?? []
    const { call } = bench({
      config: { git_forge: { kind: "gitea", url: `${url}/api/v1`, token: "${FORGE}" } },
      secrets: { FORGE: token },
    })
    return async (operation: string, fields: object = {}): Promise<ReturnType<typeof JSON.parse>> => {
      const [action, resource] = operation.split(" ").toReversed()
      const { error, data, output } = await call(gitForge, { resource, action, repo: "ada/site", ...fields })
      if (error !== undefined) throw new Error(`${operation}: ${error}`)
      return data ?? output
    }
  }
  const people = { ada: as("ada"), bob: as("bob") }
  const server = spawn("gitea", [...flags, "web"], { stdio: "ignore" })
  onTestFinished(async () => {
    if (server.kill("SIGKILL")) await once(server, "exit")
  })
  await vi.waitFor(() => fetch(`${url}/api/healthz`), { timeout: 60_000, interval: 200 })
  return people
}

it("does on a real Gitea what each action says", { timeout: 180_000 }, async () => {
  const { ada, bob } = await gitea()
  const raw = (method: string, path: string, body: object) => ada("raw", { method, path, body: JSON.stringify(body) })
  await raw("POST", "user/repos", { name: "site", auto_init: true, default_branch: "main" })
  await raw("PUT", "repos/ada/site/collaborators/bob", { permission: "write" })
  await raw("POST", "repos/ada/site/contents/a.txt", { content: "YQ==", new_branch: "topic" })

  const { id: milestone } = await ada("milestone create", { title: "One" })
  await ada("milestone update", { number: milestone, title: "First" })
  expect(await ada("milestone read", { number: milestone })).toMatchObject({ title: "First" })
  const { id: label_id } = await ada("label create", { name: "bug", color: "ff0000" })
  await ada("label update", { label_id, new_name: "a fault" })

  const { number } = await ada("issue create", { title: "Broken", body: "It is.", milestone })
  await ada("issue create", { title: "Other" })
  await ada("label add", { number, labels: ["a fault"] })
  expect(await ada("issue list", { labels: ["a fault"] })).toMatchObject([{ number, milestone: { title: "First" } }])
  await ada("label remove", { number, label_id })
  await ada("issue update", { number, title: "Mended" })
  const { id: comment_id } = await ada("comment create", { number, body: "one" })
  for (const body of ["two", "three"]) await ada("comment create", { number, body })
  await ada("comment delete", { comment_id })
  expect(await ada("comment list", { number })).toMatchObject([{ body: "two" }, { body: "three" }])
  await ada("issue close", { number })
  expect(await ada("issue read", { number })).toMatchObject({ title: "Mended", state: "closed", labels: [] })

  const pull = { number: (await ada("pull create", { title: "Add", head: "topic", base: "main" })).number }
  expect(await ada("issue list", { per_page: 1 })).toMatchObject([{ title: "Other" }])
  expect(await ada("issue list", { state: "all", per_page: 1, page: 2 })).toHaveLength(1)
  await ada("pull update", { ...pull, body: "Why." })
  await ada("pull close", pull)
  expect(await ada("pull list", { state: "closed" })).toMatchObject([{ title: "Add", body: "Why." }])
  await ada("pull update", { ...pull, state: "open" })
  expect(await ada("pull files", pull)).toMatchObject([{ filename: "a.txt" }])
  await ada("reviewer request", { ...pull, reviewers: ["bob"] })
  expect(await ada("reviewer list", pull)).toMatchObject({ requested_reviewers: [{ login: "bob" }] })
  await ada("reviewer remove", { ...pull, reviewers: ["bob"] })
  for (const event of ["COMMENT", "REQUEST_CHANGES", "APPROVE"])
    await bob("review create", { ...pull, event, body: "Hm." })
  expect(await ada("review list", pull)).toMatchObject(
    ["COMMENT", "REQUEST_CHANGES", "APPROVED"].map((state) => ({ state })),
  )
  // Gitea first checks in the background whether it can be merged.
  const merge = { ...pull, merge_method: "squash", commit_title: "Title", commit_message: "Message" }
  await vi.waitFor(() => ada("pull merge", merge), { timeout: 30_000, interval: 500 })
  const { commit } = await ada("raw", { path: "repos/ada/site/branches/main" })
  expect(commit.message).toMatch(/^Title\s+Message/)

  await ada("label delete", { label_id })
  await ada("milestone delete", { number: milestone })
  expect([await ada("label list"), await ada("milestone list", { state: "all" })]).toEqual([[], []])
})
