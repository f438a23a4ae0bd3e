import { execFileSync } from "node:child_process"
import { readdirSync } from "node:fs"
import { fileURLToPath } from "node:url"
import { expect, it } from "vitest"
import { cli } from "../support/cli.ts"
import { modelServer } from "../support/modelServer.ts"

/** Each was written by the release that it is named for, with keys made for it alone, and is never written again. */
const homes = fileURLToPath(new URL("homes/", import.meta.url))

it.each(readdirSync(homes))("the home %s opens whole", async (archive) => {
  const { home, run, call } = cli()
  execFileSync("tar", ["-xzf", homes + archive, "--no-same-owner", "-C", home])
  const printed = async (...args: Array<string>) => (await run(...args)).stdout

  expect(await printed("audit", "verify")).toMatch(/intact[^]*Receipts: 5/)
  expect((await call("memory_recall", { query: "咖啡" })).output).toContain("Likes sencha")
  expect((await call("knowledge", { action: "search", query: "sqlite" })).output).toContain("Use SQLite")
  expect((await call("cron_list", {})).output).toMatch(/digest.*30 7 \* \* 1-5.*Europe\/Lisbon/)
  expect(await printed("approvals", "list")).toContain("npm test *")
  expect(await printed("secrets", "list")).toContain("SAMPLE_KEY")
  expect(await printed("webhooks", "secret", "pushes")).toContain("fixture-only-signing-secret")

  const model = await modelServer(["Resumed."])
  expect(await printed("run", "Go on", "--session", "first", ...model.flags())).toBe("Resumed.\n")
  expect(model.requests[0]).toMatchObject({
    prompts: ["steps=1 tool=file_list", "Go on"],
    results: [expect.any(String)],
  })
})
