import { readdirSync } from "node:fs"
import { expect, it } from "vitest"
import { cli } from "../support/cli.ts"
import { folder } from "../support/folders.ts"

it.each([[["demo"]], [[]]])("chela %j with no key fixes the sample bug and leaves nothing behind", async (args) => {
  const temporary = folder()
  const { run, home, workspace } = cli({ env: { TMPDIR: temporary } })
  const { code, stdout, stderr } = await run(...args)
  expect(code).toBe(0)
  expect(stdout).toMatch(/model is scripted[^]*Both tests pass[^]*5 signed receipts[^]*connect a real model/)
  expect(stderr).toMatch(/Exit code 1[^]*Edited cart\.mjs: 1 replacement/)
  expect([...readdirSync(temporary), ...readdirSync(workspace)]).toEqual([])
  if (args.length > 0) expect(readdirSync(home)).toEqual([])
})
